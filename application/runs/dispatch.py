"""A run as its starter sees it, and the two things that can carry one out."""

from typing import Protocol

from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ResumeDebate
from moothall.application.messages.run import Run, Watcher
from moothall.domain.debate.state import Debate


class Dispatch(Protocol):
    async def resume(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> Run:
        """Carry the command out and get the run going. Raises Conflict if it has a runner."""

    async def carry_on(self, run: Run, debate: Debate, caller: Caller, watcher: Watcher) -> Run:
        """Get going, or join, the run that a command left due."""

    async def adopt(self, stream: str) -> None:
        """See that a debate that nobody may be running gets to its end."""

    def try_later(self, stream: str) -> None:
        """The store failed between a command and the run that it left due."""

    async def backlog(self) -> int:
        """The debates that are running or waiting to."""
