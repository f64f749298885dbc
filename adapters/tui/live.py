"""The run that was started from this screen, which can be stopped from it."""

import asyncio
from collections.abc import Callable
from functools import partial

from moothall.application.messages.run import Run, Streamed


class LiveRun(Streamed):
    """The runner's thread writes it and the screen's reads it, a whole value at a time."""

    def __init__(self, on_start: Callable[[str], object]) -> None:
        self._on_start = on_start
        self._interrupt: Callable[[], object] | None = None
        self.id: str | None = None
        self.stopping = False

    def stop(self) -> None:
        self.stopping = True
        if self._interrupt:
            self._interrupt()

    def attach(self, run: Run) -> None:
        """Make the run stoppable. Call it on the run's loop, since no other may interrupt it."""
        self._interrupt = partial(asyncio.get_running_loop().call_soon_threadsafe, run.interrupt)
        if self.stopping:  # asked for while the run was still starting
            self.stop()

    def started(self, debate_id: str) -> None:
        self.id = debate_id
        self._on_start(debate_id)
