"""The pane that shows one debate: its seats while it runs, and then its decision."""

import asyncio
from dataclasses import dataclass
from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.geometry import Size
from textual.message import Message
from textual.widgets import Static

from moothall.adapters.formats.phrases import DOT
from moothall.adapters.formats.styled import safe
from moothall.adapters.tui import decision_page
from moothall.adapters.tui.background_loop import BackgroundLoop
from moothall.adapters.tui.background_reads import Reloader
from moothall.adapters.tui.live import LiveRun
from moothall.adapters.tui.seat_board import Latest, latest_of, seat_board
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.streams import AskedSeat
from moothall.application.messages.views import DebateView
from moothall.domain.lifecycle import UNFINISHED, Status

_FRAME_SECONDS = 0.2


@dataclass
class SeatsAsked(Message):
    stream: str | None
    seats: tuple[AskedSeat, ...]


class Output(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus('history')", "list"),
        Binding("up", "up", show=False),
    ]

    def __init__(self, background: BackgroundLoop, *, offline_only: bool) -> None:
        super().__init__(id="output")
        self._background = background
        self._wanted: str | None = None
        self._drawn: str | None = None
        """The head of the debate as it was last drawn."""
        self._latest: Latest = {}
        self._asked = SeatsAsked(None, ())
        self._headline = Static(Group(*decision_page.welcome(offline_only)))
        self._board, self._case, self._count = (
            Static(id=id_) for id_ in ("board", "case", "count")
        )
        self.reloader = Reloader(self._load)
        self.debate: DebateView | None = None
        self.live: LiveRun | None = None
        self.detailed = False

    def compose(self) -> ComposeResult:
        yield from (self._headline, self._board)
        yield Container(self._case, self._count, id="columns")

    def on_mount(self) -> None:
        self.run_worker(self.reloader.serve(self))
        self.set_interval(_FRAME_SECONDS, self._tick)

    def open(self, debate_id: str) -> None:
        self._wanted = debate_id
        self.reloader.request()

    def follow(self, live: LiveRun | None) -> None:
        """Show the run after the next load, or one that has just ended would look abandoned."""
        self.live, self._drawn = live, None
        self.reloader.request()

    def on_resize(self) -> None:
        self._draw_board()

    def on_seats_asked(self, asked: SeatsAsked) -> None:
        if asked.stream == self._asked.stream:
            self._asked = asked
            self._draw_board()

    def action_up(self) -> None:
        if self.scroll_y:
            self.action_scroll_up()
        else:
            self.screen.query_one("#prompt").focus()

    def draw(self) -> None:
        if (debate := self.debate) is None:
            return
        running = self.live is not None and self.live.id == debate.id
        status = "running" if running and debate.status in UNFINISHED else debate.status
        self.border_title = safe(DOT.join((debate.protocol, debate.id, status.replace("_", "-"))))
        self.border_subtitle = decision_page.keys_on_offer(debate)
        self._headline.update(Group(*decision_page.headline(debate, running=running)))
        for column, fill in ((self._case, decision_page.case), (self._count, decision_page.count)):
            parts = list(fill(debate, detailed=self.detailed))
            column.update(Group(*parts))
            column.display = bool(parts)
        self._draw_board()
        self.refresh_bindings()

    def _watch(self, stream: str | None) -> None:
        if stream != self._asked.stream:
            self._asked = SeatsAsked(stream, ())
            self._background.watch(
                stream, lambda seats: self.post_message(SeatsAsked(stream, seats))
            )

    def _tick(self) -> None:
        if self._asked.seats:
            self._draw_board()

    def _draw_board(self) -> None:
        debate, pane = self.debate, self.scrollable_content_region
        self._board.display = debate is not None and debate.decision is None
        if debate and self._board.display:
            room = Size(pane.width, pane.height - self._headline.size.height)
            self._board.update(seat_board(debate, self._latest, self._asked.seats, room))

    async def _load(self) -> None:
        if (wanted := self._wanted) is None:
            return
        debate = await asyncio.to_thread(self._background.client.query, GetDebate(id=wanted))
        if wanted != self._wanted:
            return
        self._wanted = debate.stream  # which outlives the erasure of its id
        shown = self.debate
        if self._drawn != debate.head:
            self.debate, self._drawn, self._latest = debate, debate.head, latest_of(debate)
            self._watch(debate.stream if debate.status is Status.ACTIVE else None)
            self.draw()
        if shown and (shown.stream, shown.status) != (debate.stream, debate.status):
            self.scroll_home(animate=False)
