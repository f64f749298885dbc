"""Starting, pausing and ending an automatic run, and asking for a failed turn again."""

from collections.abc import Sequence

from moothall.domain import lifecycle
from moothall.domain.debate.budgets import price_of, require_prices
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating, named_holders, seat_holders
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Refused, Superseded
from moothall.domain.events import (
    AttemptFailed,
    CallsAbandoned,
    RetryRequested,
    RunPaused,
    RunStarted,
    SeatReassigned,
    SettingsChanged,
)
from moothall.domain.events.fields import AbandonedCall, CallSettings, Holder, PauseCause, Step
from moothall.domain.lifecycle import Status, Trigger
from moothall.domain.rules.advance import advance, conclude
from moothall.domain.rules.next_step import due_models, limit_reached, missing_for_quorum, unheard
from moothall.domain.rules.prompt_settings import Instructions, instruct


def needs_a_runner(debate: Debate) -> bool:
    return debate.status is Status.ACTIVE and bool(due_models(debate))


def start_run(
    draft: Draft, settings: CallSettings, seating: Seating, instructions: Instructions | None = None
) -> None:
    """Start a new run, which supersedes any earlier one."""
    debate = draft.debate
    lifecycle.require(debate.status, Trigger.RESUME)
    reseat(draft, seating)
    seats_a_model = any(debate.holders.values()) and not debate.protocol.by_hand
    if not seats_a_model and debate.status is Status.ACTIVE:
        raise Refused("No model holds a seat in this debate, so there is nothing to run.")
    if settings != debate.settings:
        draft.record(SettingsChanged(settings=settings))
    if instructions:
        instruct(draft, instructions)
    if debate.status is Status.PAUSED and not debate.retries:
        for step, seat in unheard(debate):
            draft.record(RetryRequested(step=step, seat=seat))
    draft.record(RunStarted(run=debate.run + 1, recalled=missing_for_quorum(debate)))
    advance(draft)


def reseat(draft: Draft, seating: Seating) -> None:
    """Assign named holders, then unnamed models in rotation to the other seats that models hold."""
    debate = draft.debate
    holders = named_holders(list(debate.holders), seating.named)
    if seating.dealt:
        seats = [seat for seat, model in debate.holders.items() if model and seat not in holders]
        holders |= {h.seat: h.model for h in seat_holders(seats, Seating(seating.dealt))}
    seated = [*seating.every_model(), *filter(None, debate.holders.values())]
    require_prices(debate.opened.limits, seated, [*debate.prices, *seating.prices])
    for seat, model in holders.items():
        if model != debate.holders[seat]:
            holder, name = Holder(seat=seat, model=model), model.name if model else None
            price = None if price_of(name, draft.debate.prices) else price_of(name, seating.prices)
            draft.record(SeatReassigned(holder=holder, by="caller", price=price))


def request_retry(draft: Draft, seat: str) -> None:
    """Have the seat's latest missed turn asked for again, once the present speaker is done."""
    debate = draft.debate
    lifecycle.require(debate.status, Trigger.AMEND)
    missed = [pair for pair in missed_turns(debate) if pair[1].casefold() == seat.casefold()]
    if not missed:
        raise Refused(f"{seat} has no failed turn that can be asked for again.")
    step, name = missed[-1]
    draft.record(RetryRequested(step=step, seat=name))


def missed_turns(debate: Debate) -> list[tuple[Step, str]]:
    """Failed turns that the debate went on without. Resuming asks for any others again."""
    filled = {(turn.event.step, turn.event.seat) for turn in debate.turns}.union(debate.retries)
    if floor := debate.floor:
        filled.update((floor.step, seat) for seat in floor.seats if seat not in floor.absent)
    failures = (e.event for e in debate.history if isinstance(e.event, AttemptFailed))
    return [
        (failure.step, failure.seat)
        for failure in failures
        if (failure.step, failure.seat) not in filled
        and debate.phase_of(failure.step).quorum in ("any", "none")
    ]


def pause_run(draft: Draft, run: int, cause: PauseCause) -> None:
    require_current(draft.debate, run)
    draft.record(RunPaused(cause=cause))


def account_for(draft: Draft, calls: Sequence[AbandonedCall]) -> None:
    draft.record(CallsAbandoned(calls=tuple(calls)))


def run_out_of_time(draft: Draft, run: int) -> None:
    debate = draft.debate
    require_current(debate, run)
    floor = debate.suspended or debate.floor
    assert floor is not None, "opening hands the floor to someone"
    conclude(draft, limit_reached(debate, "seconds", floor.step.position).spent)


def require_current(debate: Debate, run: int) -> None:
    if debate.status is not Status.ACTIVE or debate.run != run:
        raise Superseded("This run has ended, or a newer one has taken over.")
