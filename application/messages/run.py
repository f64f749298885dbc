"""A run as its starter sees it."""

import asyncio
from dataclasses import dataclass, field

from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Step


class News(asyncio.Event):
    """Set when there may be more to read. Clear it before you read."""

    length: float = 0
    """The stream's, as far as the poller knows; one who has that many events need not look."""


class Watcher:
    """Follows a run. Override what you want to hear of."""

    streams = False
    """Whether replies should be streamed, for `speaking`."""

    def started(self, debate_id: str) -> None:
        pass

    def asking(self, step: Step, seat: str, model: str) -> None:
        pass

    def speaking(self, seat: str, text: str) -> None:
        pass

    def recorded(self, envelope: Envelope[Event]) -> None:
        pass


@dataclass(eq=False)
class Run:
    id: str
    stream: str = ""
    hindrance: str | None = None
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
        """Cancelling the wait leaves the run going."""
        if self.task:
            await asyncio.shield(self.task)
