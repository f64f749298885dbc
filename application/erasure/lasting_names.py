"""The names of seats, actors, keys and agents. They are in the events, where nothing is erased."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache

from moothall.application.ports.store import Snapshot
from moothall.domain.errors import Damaged
from moothall.domain.events import DebateOpened, Event, TurnRecorded
from moothall.domain.events.agent import AgentChanged, AgentRegistered
from moothall.domain.events.api_key import KeyIssued
from moothall.domain.events.envelope import Envelope, unseal

_EVENTS_AT_ONCE = 2_000


def names_holding(
    snapshot: Snapshot, is_in: Callable[[str], bool], only: str | None
) -> list[tuple[str, str, str]]:
    """The stream, the name and whose it is, for each seat, actor or agent that is so called."""
    holds, found = cache(is_in), dict[tuple[str, str, str], None]()
    for envelope in snapshot.history(only) if only else every_event(snapshot):
        names = {envelope.actor.name: "an actor"}
        if isinstance(event := envelope.event, DebateOpened):
            names |= {holder.seat: "a seat" for holder in event.holders}
        elif isinstance(event, TurnRecorded):  # on an open floor, a speaker may take any name
            names |= {event.agent_role: "a speaker"} if event.agent_role else {}
            names[event.seat] = "a seat"
        elif isinstance(event, AgentRegistered | AgentChanged):
            names[event.profile.name] = "an agent"
        elif isinstance(event, KeyIssued):
            names[event.name] = "a key"
        found |= {(envelope.stream, n, whose): None for n, whose in names.items() if holds(n)}
    return [each for each in found if snapshot.within is None or snapshot.find(each[0])]


def in_words(snapshot: Snapshot, named: Iterable[tuple[str, str, str]]) -> list[str]:
    """Call it after erasing, so that it repeats no id that has gone."""
    return [
        f"The name '{name}', of {whose}{_place_of(snapshot, stream)}: "
        "such names are in the events for good."
        for stream, name, whose in named
    ]


def _place_of(snapshot: Snapshot, stream: str) -> str:
    row = snapshot.state(stream)
    return f" in {row.name or stream}" if row else ""


def every_event(snapshot: Snapshot) -> Iterator[Envelope[Event]]:
    position = 0
    while batch := snapshot.log.select_notifications(position + 1, _EVENTS_AT_ONCE):
        position = batch[-1].id
        for each in batch:
            with suppress(Damaged):  # one damaged debate must not hold up an erasure in the others
                yield unseal(each.state)
