"""Driving a debate by hand: a turn, a pick, an interjection, a closing synthesis."""

from dataclasses import replace

from moothall.domain import lifecycle
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.events import ContextInterjected, RoleHandedOff
from moothall.domain.events.fields import Origin, Step, Usage
from moothall.domain.lifecycle import Status, Trigger
from moothall.domain.parsing.cognition_checks import check_synthesis, check_turn, declared
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.advance import advance, conclude
from moothall.domain.rules.given_votes import given_ballot, how_to_vote
from moothall.domain.rules.next_step import AtLimit, Speak, next_step
from moothall.domain.rules.record_turn import Provenance, record_ballot, record_turn
from moothall.domain.rules.seat_owners import require_owner


def submit_turn(
    draft: Draft,
    seat: str,
    text: str,
    *,
    vote: str | None = None,
    exact: bool = False,
    model: str | None = None,
    usage: Usage | None = None,
    cognition: str | None = None,
    agent_role: str | None = None,
) -> None:
    """Record what a person or outside agent says. The model and usage are their claims."""
    debate = draft.debate
    floor = _open_floor(debate)
    require_owner(debate, seat, draft.actor.name)
    seat = _require_may_speak(debate, floor, seat, exact)
    if len(text) > (limit := debate.opened.limits.chars or len(text)):
        raise InvalidInput(f"The turn is over this debate's limit of {limit:,} characters.")
    manner = declared(seat, cognition)
    provenance = Provenance(
        step=floor.step, seat=seat, origin=Origin.SUBMITTED, model=model, usage=usage
    )
    source = draft.keep(text)
    form = debate.phase_of(floor.step).form
    given = given_ballot(debate, form, seat, vote, draft.read) if vote else None
    if given and text != vote:
        given = replace(given, reasons=() if form is Form.ANSWER else (text,))
    if form is Form.RECORD and (flaw := rules_of(debate).flaw_in_summary(debate, text)):
        raise InvalidInput(f"This cannot be the record: {flaw}.")
    if form is Form.FINDINGS and (flaw := rules_of(debate).flaw_in_turn(form, text)):
        raise InvalidInput(flaw)
    if not form.is_ballot:
        if debate.opened.strict_cognition:
            check_turn(seat, manner, text, strict=True)
        record_turn(
            draft, provenance, source, text, cognition=manner, agent_role=agent_role, given=given
        )
    elif not record_ballot(draft, provenance, source, text, given=given):
        how = how_to_vote(debate, form, seat, draft.read)
        raise InvalidInput(
            f"A ballot is due, and this is no clear vote; begin with {how}. Or give it as `vote`."
        )
    advance(draft)


def pick_speaker(draft: Draft, seat: str, *, exact: bool = False) -> None:
    debate = draft.debate
    floor = _open_floor(debate)
    step, last = floor.step, len(debate.protocol.phases) - 1
    if debate.phase_of(step).seats:
        # A pick may cut short the set opening of a debate that goes on to an open floor.
        if debate.protocol.phases[last].seats:
            raise Refused(f"In the {debate.protocol.name} protocol the rules choose the speaker.")
        step = Step(phase=debate.protocol.phases[last].name, position=last, round=step.round)
    draft.record(
        RoleHandedOff(step=step, seats=(seat if exact else _spelling(debate, seat),), by="pick")
    )


def close(draft: Draft, synthesis: str) -> None:
    debate = draft.debate
    lifecycle.require(debate.status, Trigger.DECIDE)
    if not debate.protocol.by_hand:
        raise Refused(
            f"A {debate.protocol.name} debate concludes by its own rules; use force-close."
        )
    check_synthesis(synthesis, strict=debate.opened.strict_cognition)
    speeches = [turn.event.speech for turn in reversed(debate.turns)]
    bodies = draft.read(speeches)
    # A synthesis that repeats a turn is erased with it.
    copied = (
        ref for ref in speeches if bodies.get(ref.commitment, "").strip() == synthesis.strip()
    )
    conclude(draft, synthesis=draft.keep(synthesis, next(copied, None)))


def interject(draft: Draft, text: str) -> None:
    draft.record(ContextInterjected(text=draft.keep(text)))


def _open_floor(debate: Debate) -> Speak:
    now = next_step(debate)
    if debate.status is Status.ACTIVE and isinstance(now, Speak):
        return now
    lifecycle.require(debate.status, Trigger.PROCEED)
    assert isinstance(now, AtLimit), "every command leaves an active debate awaiting a speaker"
    allowed = getattr(debate.opened.limits, now.limit)
    raise Refused(f"The debate has reached its limit on {now.limit} ({allowed}); close it.")


def _spelling(debate: Debate, name: str) -> str:
    seat = debate.protocol.seat_named(name)
    return seat.name if seat else name


def _require_may_speak(debate: Debate, floor: Speak, name: str, exact: bool) -> str:
    """The seat's canonical name. Raises Refused unless a caller may speak for it now."""
    due = next((seat for seat in floor.seats if seat.casefold() == name.casefold()), None)
    seat = due or _spelling(debate, name)
    if model := debate.holders.get(seat):
        raise Refused(f"The seat {seat} is held by {model.name}; nobody else may speak for it.")
    seat = name if exact else seat
    if floor.seats and seat not in floor.seats:
        raise Refused(f"It is not {seat}'s turn; the floor belongs to {', '.join(floor.seats)}.")
    return seat


def require_phase(debate: Debate, phase: str) -> None:
    """Refuse a turn that was written for a phase other than the current one."""
    if debate.floor and debate.floor.step.phase != phase:
        raise Refused(f"The debate is in the phase '{debate.floor.step.phase}', not '{phase}'.")
