"""Live progress on standard error: a line for each thing recorded, and who is speaking now."""

from typing import Self

from rich.progress import Progress as Spinners
from rich.progress import SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from moothall.adapters.cli.terminal import console, safe
from moothall.application.runner import Watcher
from moothall.domain import events
from moothall.domain.chain import Envelope
from moothall.domain.terms import Step


class Progress(Watcher):
    def __init__(self) -> None:
        self._console = console(stderr=True)
        self._spinners = Spinners(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._speaking: dict[str, TaskID] = {}
        self._answered: list[str] = []
        self._step: Step | None = None

    def __enter__(self) -> Self:
        self._spinners.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end_step()
        if self._console.is_terminal:
            self._spinners.stop()

    def started(self, debate_id: str) -> None:
        self._console.print(f"Debate {debate_id}", style="dim")

    def asking(self, step: Step, seat: str, model: str) -> None:
        self._silence(seat)
        self._speaking[seat] = self._spinners.add_task(
            safe(f"{step.phase}: {seat} ({model})").plain
        )

    def recorded(self, envelope: Envelope[events.Event]) -> None:
        event = envelope.event
        if not isinstance(event, events.Contribution):
            self._end_step()
        elif isinstance(event, events.AttemptFailed):
            then = "absent" if event.final else "asking again"
            self._line("!", event.step, f"{event.seat}: {event.fault}; {then}", "yellow")
            if event.final:
                self._silence(event.seat)
        elif event.seat not in self._answered:
            self._silence(event.seat)
            self._step = event.step
            self._answered.append(event.seat)

    def _silence(self, seat: str) -> None:
        if seat in self._speaking:
            self._spinners.remove_task(self._speaking.pop(seat))

    def _end_step(self) -> None:
        if self._step and self._answered:
            self._line("\u2713", self._step, ", ".join(self._answered), "green")
        self._answered = []

    def _line(self, mark: str, step: Step, words: str, style: str) -> None:
        phase = step.phase if step.round == 1 else f"{step.phase} {step.round}"
        self._console.print(Text.assemble((mark, style), safe(f" {phase:<12} {words}", "dim")))
