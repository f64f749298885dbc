"""Live progress on standard error: a line for each thing recorded, and who is speaking now."""

from typing import Self

from rich.progress import Progress as Spinners
from rich.progress import SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from moothall.adapters.cli.output.terminal import console
from moothall.adapters.formats.phrases import without_json
from moothall.adapters.formats.styled import safe
from moothall.application.messages.run import Watcher
from moothall.domain import events
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Step

_TAIL = 40


class Progress(Watcher):
    def __init__(self, stream: bool | None) -> None:
        self._console = console(stderr=True)
        self.streams = self._console.is_terminal if stream is None else stream
        self._spinners = Spinners(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            TimeElapsedColumn(),
            TextColumn("{task.fields[words]}", "dim", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._speaking: dict[str, TaskID] = {}
        self._words: dict[str, str] = {}
        self._answered: list[str] = []
        self._step: Step | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_step()
        if self._spinners.live.is_started:
            self._spinners.stop()

    def started(self, debate_id: str) -> None:
        self._console.print(f"Debate {debate_id}", style="dim")
        self._spinners.start()

    def asking(self, step: Step, seat: str, model: str) -> None:
        self._silence(seat)
        self._speaking[seat] = self._spinners.add_task(
            safe(f"{step.phase}: {seat} ({model})").plain, words=""
        )

    def speaking(self, seat: str, text: str) -> None:
        """A terminal shows each speaker's last few words; anything else gets whole lines."""
        words = self._words.get(seat, "") + text
        if self._console.is_terminal:
            self._words[seat] = words[-_TAIL * 4 :]
            if seat in self._speaking:
                tail = without_json(words)[-_TAIL:]
                self._spinners.update(self._speaking[seat], words=safe(tail).plain)
        else:
            *lines, self._words[seat] = words.split("\n")
            for line in filter(str.strip, lines):
                self._console.print(safe(f"  {seat}: {line}"), soft_wrap=True)

    def recorded(self, envelope: Envelope[events.Event]) -> None:
        event = envelope.event
        if isinstance(event, events.SeatReassigned) and event.holder.model and self._step:
            how = "falling back to" if event.by == "fallback" else "now held by"
            change = f"{event.holder.seat}: {how} {event.holder.model.name}"
            self._line("!", self._step, change, "yellow")
        elif not isinstance(event, events.Contribution):
            self._end_step()
        elif isinstance(event, events.AttemptFailed):
            self._step = event.step
            then = "absent" if event.final else "asking again"
            self._line("!", event.step, f"{event.seat}: {event.fault}; {then}", "yellow")
            if event.final:
                self._silence(event.seat)
        elif event.seat not in self._answered:
            self._silence(event.seat)
            self._step = event.step
            self._answered.append(event.seat)

    def _silence(self, seat: str) -> None:
        self.speaking(seat, "\n")
        del self._words[seat]
        if seat in self._speaking:
            self._spinners.remove_task(self._speaking.pop(seat))

    def _end_step(self) -> None:
        if self._step and self._answered:
            self._line("\u2713", self._step, ", ".join(self._answered), "green")
        self._answered = []

    def _line(self, mark: str, step: Step, words: str, style: str) -> None:
        phase = step.phase if step.round == 1 else f"{step.phase} {step.round}"
        self._console.print(Text.assemble((mark, style), safe(f" {phase:<12} {words}", "dim")))
