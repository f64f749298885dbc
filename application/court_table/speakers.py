"""Which agent held each seat of a discussion."""

from typing import NamedTuple

from moothall.application.ports.store import Snapshot
from moothall.application.read_models.documents import damaged_read_model
from moothall.domain import events
from moothall.domain.debate.state import Debate
from moothall.domain.events.agent import AgentDescribed


class Speaker(NamedTuple):
    stream: str
    name: str
    """As it was when the agent took the seat."""


class Speakers:
    """Each seat's agent over time. A seat that a plain model took over keeps its last agent."""

    def __init__(self) -> None:
        self._seated: dict[str, Speaker] = {}
        self._seen = 0

    def at(self, snapshot: Snapshot, debate: Debate, seq: int) -> dict[str, Speaker]:
        """Each seat's agent as of event `seq`, which must not be lower than in the last call."""
        for envelope in debate.history[self._seen : seq]:
            event = envelope.event
            holders = event.holders if isinstance(event, events.DebateOpened) else ()
            for holder in [event.holder] if isinstance(event, events.SeatReassigned) else holders:
                if holder.model and holder.model.agent:
                    self._seated[holder.seat] = _speaker(snapshot, holder.model.agent, envelope.at)
        self._seen = seq
        return self._seated


def number_of(snapshot: Snapshot, stream: str) -> int:
    """The integer id of an agent or a discussion."""
    for serial in snapshot.numbers.of_stream(stream, limit=1):
        return serial.number
    raise damaged_read_model()


def _speaker(snapshot: Snapshot, stream: str, at: str) -> Speaker:
    names = [
        envelope.event.profile.name
        for envelope in snapshot.history(stream)
        if isinstance(envelope.event, AgentDescribed) and (envelope.seq == 1 or envelope.at <= at)
    ]
    return Speaker(stream, names[-1] if names else "")
