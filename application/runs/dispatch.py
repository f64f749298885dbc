"""What carries runs out: this process, or workers."""

from typing import Protocol

from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ResumeDebate
from moothall.application.messages.run import Run, Watcher
from moothall.application.messages.views import Receipt
from moothall.domain.debate.state import Debate


class Dispatch(Protocol):
    async def resume(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> Receipt:
        """Carry the command out under the debate's run lock, and give `run` its task.

        Raises Conflict if the debate already has a runner.
        """

    async def join(self, run: Run, debate: Debate, caller: Caller, watcher: Watcher) -> Run:
        """The run that asks whichever models are due, started now if it is not yet going."""

    async def supervise(self, stream: str) -> None:
        """Have a debate that nobody may be running taken to its end, with no caller waiting."""

    async def backlog(self) -> int:
        """The debates that are running or waiting to."""
