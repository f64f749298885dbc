"""Finding the unfinished debates that removing an agent would leave with an empty seat."""

from collections.abc import Iterator
from contextlib import suppress

from moothall.application.agents.registry import agent_named
from moothall.application.messages.agents import FindSeatsHeld, SeatsHeld, SeatsInDebate
from moothall.application.messages.caller import Caller
from moothall.application.ports.rows import StateRow
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.documents import State
from moothall.application.read_models.loading import load
from moothall.application.read_models.view_builder import summary_view
from moothall.domain.agent import Agent
from moothall.domain.errors import Damaged
from moothall.domain.events.agent import AgentDescribed
from moothall.domain.lifecycle import UNFINISHED

_NAMED = 10
_BATCH = 500


def seats_held(store: Store, query: FindSeatsHeld, caller: Caller) -> SeatsHeld:
    with store.reading() as snapshot:
        agent = agent_named(snapshot, query.name, caller.within())
        found = list(_seating(snapshot, agent)) if agent else []
        found.sort(key=lambda each: each[0].opened_at, reverse=True)
        named = [
            SeatsInDebate(debate=summary_view(snapshot, row), seats=seats)
            for row, seats in found[:_NAMED]
        ]
    return SeatsHeld(debates=named, more=len(found) - len(named))


def _seating(snapshot: Snapshot, agent: Agent) -> Iterator[tuple[StateRow, list[str]]]:
    """A row names a seat's model and not its agent, so it only says which debates to load."""
    events = (envelope.event for envelope in agent.history)
    models = {event.profile.model for event in events if isinstance(event, AgentDescribed)}
    for row in _unfinished(snapshot):
        with suppress(Damaged):  # it cannot go on in any case
            if any(seat.model in models for seat in State.read(row.doc).seats):
                holders = load(snapshot, row.stream).holders.items()
                if seats := [seat for seat, m in holders if m and m.agent == agent.stream]:
                    yield row, seats


def _unfinished(snapshot: Snapshot) -> Iterator[StateRow]:
    for status in UNFINISHED:
        before = None
        while rows := snapshot.states(status=status.value, before=before, limit=_BATCH):
            yield from rows
            before = rows[-1].opened_at, rows[-1].stream
