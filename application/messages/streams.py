"""Queries that follow the log, and the events that they yield."""

from collections.abc import AsyncGenerator
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from moothall.application.messages import views
from moothall.application.messages.fields import Count, DebateId
from moothall.application.messages.requests import Query
from moothall.domain.errors import Unavailable
from moothall.domain.events.fields import Fault, Step


class WatchDebate(Query["Feed"]):
    """Each event of a debate, history first. It ends once the debate is over."""

    id: DebateId
    after: Count = Field(0, description="The `seq` of the last event that the watcher has.")


class WatchLog(Query["Feed"]):
    """Every event that the caller may read, history first, without end."""

    after: Count = Field(0, description="The position of the last event that the watcher has.")


class FedEvent(views.LoggedEvent):
    stream: str
    texts: dict[str, str | None] = Field(description="The words of each commitment, unless erased.")


class Fed(NamedTuple):
    cursor: int
    """What to give as `after` in order to go on from here."""
    event: FedEvent


Feed = AsyncGenerator[Fed, None]


class Stopping(Unavailable):
    """This process is stopping, so whoever follows the log must go to another."""


class WatchChanges(Query[AsyncGenerator[None, None]]):
    """Yields at once, and then whenever there may be more to read. It carries no event."""

    stream: str | None = None
    """By default, any."""

    def debates_named(self) -> list[str]:
        return [self.stream] if self.stream else []


class AskedSeat(NamedTuple):
    seat: str
    model: str
    step: Step
    since: datetime
    """When the seat was called on, in UTC. A retry does not move it."""
    words: str
    """The end of the reply so far. It is not on record, and is plain text from a model."""
    setback: Fault | None
    """Why the last attempt failed, if the seat is being asked again."""


AskedSeats = AsyncGenerator[tuple[AskedSeat, ...], None]


class WatchSeats(Query[AskedSeats]):
    """The seats whose models are being asked: at once, and then at each change, without end.

    Only the process that runs the debate has their words.
    """

    id: DebateId
