"""A run as its starter sees it, and the two things that can carry one out."""

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from moothall.application.commands import Caller, ResumeDebate
from moothall.application.following import News
from moothall.domain.chain import Envelope
from moothall.domain.debate import Debate
from moothall.domain.events import Event
from moothall.domain.terms import Step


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


class Dispatch(Protocol):
    async def resume(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> Run:
        """Carry the command out and get the run going. Raises Conflict if it has a runner."""

    async def carry_on(self, run: Run, debate: Debate, caller: Caller, watcher: Watcher) -> Run:
        """Get going, or join, the run that a command left due."""

    async def adopt(self, stream: str) -> None:
        """See that a debate that nobody may be running gets to its end."""

    async def backlog(self) -> int:
        """The debates that are running or waiting to."""
