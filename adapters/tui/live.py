"""A run's live state, which is not in the log: who is being asked, and their text so far."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from moothall.adapters.formats.phrases import spaced
from moothall.application.messages.run import Run, Watcher
from moothall.domain import events
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Step

_KEPT_CHARS = 600


@dataclass
class Call:
    phase: str
    since: float = field(default_factory=time.monotonic)
    words: str = ""
    setback: str = ""


class LiveRun(Watcher):
    """The runner's thread writes it and the screen's reads it, a whole value at a time."""

    streams = True

    def __init__(self, on_start: Callable[[str], object]) -> None:
        self._on_start = on_start
        self._interrupt: Callable[[], object] | None = None
        self.id: str | None = None
        self.calls: dict[str, Call] = {}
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

    def asking(self, step: Step, seat: str, model: str) -> None:
        self.calls[seat] = Call(step.phase)

    def speaking(self, seat: str, text: str) -> None:
        if call := self.calls.get(seat):
            call.words = (call.words + text)[-_KEPT_CHARS:]

    def recorded(self, envelope: Envelope[events.Event]) -> None:
        event = envelope.event
        if isinstance(event, events.AttemptFailed) and not event.final:
            if call := self.calls.get(event.seat):
                call.words, call.setback = "", f"{spaced(event.fault)}; asking again"
        elif isinstance(event, events.Contribution):
            self.calls.pop(event.seat, None)
