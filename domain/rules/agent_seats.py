"""A seat that an agent holds follows the agent when it is changed, and the log says so."""

from collections.abc import Iterator, Mapping

from moothall.domain.agent import Agent, fold_agent
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Superseded
from moothall.domain.events import Contribution, SeatReassigned
from moothall.domain.events.fields import Model
from moothall.domain.rules.runs import require_current, reseat


def follow(draft: Draft, run: int, seen: Mapping[str, Model | None], seating: Seating) -> None:
    """A runner's report of changed agents. `seen` is who held each seat when it looked."""
    require_current(draft.debate, run)
    if any(draft.debate.holders[seat] != seen[seat] for seat in seating.named):
        raise Superseded("Another model has taken the seat.")
    reseat(draft, seating)


def present_timeout(debate: Debate, seat: str, agent: Agent) -> float | None:
    """The agent's, unless the seat was given a timeout that was not the agent's own."""
    since, timeout = "", None
    for at, _, model in (each for each in _seatings(debate) if each[1] == seat):
        if not model or model.agent != agent.stream:
            since = ""
        elif not since or model.timeout != timeout:
            since, timeout = at, model.timeout
    then = fold_agent([each for each in agent.history if each.seq == 1 or each.at <= since])
    return agent.timeout if timeout == then.timeout else timeout


def models_so_far(debate: Debate) -> set[str | None]:
    """Every model that the record names, whose price or lack of one is therefore settled."""
    events = (envelope.event for envelope in debate.history)
    seated = (debate.opened.fallback, *(model for _, _, model in _seatings(debate)))
    return {
        *(event.model for event in events if isinstance(event, Contribution)),
        *(model.name for model in seated if model),
        *(price.model for price in debate.prices),
    }


def _seatings(debate: Debate) -> Iterator[tuple[str, str, Model | None]]:
    """When each seat was given to whom, in order."""
    for holder in debate.opened.holders:
        yield debate.history[0].at, holder.seat, holder.model
    for envelope in debate.history:
        if isinstance(event := envelope.event, SeatReassigned):
            yield envelope.at, event.holder.seat, event.holder.model
