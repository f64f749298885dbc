"""A run as its starter sees it."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from moothall.application.messages.views import Receipt
from moothall.domain.errors import MoothallError
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Step


class News(asyncio.Event):
    """Set when there may be more to read. Clear it before you read."""

    length: float = 0
    """The stream's length as last polled. A reader who has that many events need not look."""


class Watcher:
    """Follows a run. Override what you want to hear of."""

    streams = False
    """Whether replies should be streamed, for `speaking`."""

    def allows_calls(self) -> bool:
        """Once it does not, the run records the replies that are in flight, and then pauses."""
        return True

    def started(self, debate_id: str) -> None:
        pass

    def asking(self, step: Step, seat: str, model: str) -> None:
        pass

    def speaking(self, seat: str, text: str) -> None:
        pass

    def recorded(self, envelope: Envelope[Event]) -> None:
        pass


class Streamed(Watcher):
    """For a starter who is about to send `WatchSeats`, and wants the first replies' words too."""

    streams = True


@dataclass(eq=False)
class Run:
    """The models being asked in one debate, until it ends, pauses or waits for a person."""

    id: str
    stream: str
    start_error: MoothallError | None = None
    """Why a run that was due did not start."""
    interrupted: bool = False
    task: "asyncio.Task[None] | None" = None
    """None if there is nothing to wait for."""
    news: News = field(default_factory=News)
    """Set whenever the run has something to look at."""

    def interrupt(self) -> None:
        """Cancel the calls in flight and pause the debate."""
        self.interrupted = True
        self.news.set()

    async def finished(self) -> None:
        """Raises `start_error`, if there was one. Cancelling the wait leaves the run going."""
        if self.start_error:
            raise self.start_error
        if self.task:
            await asyncio.shield(self.task)


class Accepted(NamedTuple):
    """The answer to a command that changes a debate."""

    receipt: Receipt
    run: Run
