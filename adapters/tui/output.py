"""The pane that shows one debate: its seats while it runs, and then its decision."""

import asyncio
from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.widgets import Static

from moothall.adapters.formats.phrases import DOT
from moothall.adapters.formats.styled import safe
from moothall.adapters.tui import decision_page
from moothall.adapters.tui.background_reads import Reloader
from moothall.adapters.tui.live import LiveRun
from moothall.adapters.tui.seat_board import Latest, latest_of, seat_board
from moothall.application.app import Client
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import DebateView
from moothall.domain.lifecycle import UNFINISHED

_FRAME_SECONDS = 0.2


class Output(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus('history')", show=False),
        Binding("up", "up", show=False),
    ]

    def __init__(self, client: Client, *, offline_only: bool) -> None:
        super().__init__(id="output")
        self._client = client
        self._wanted: str | None = None
        self._drawn: str | None = None
        """The head of the debate as it was last drawn."""
        self._latest: Latest = {}
        self._headline = Static(Group(*decision_page.welcome(offline_only)))
        self._board, self._case, self._count = Static(), Static(id="case"), Static(id="count")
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

    def action_up(self) -> None:
        if self.scroll_y:
            self.action_scroll_up()
        else:
            self.screen.query_one("#prompt").focus()

    def draw(self) -> None:
        if (debate := self.debate) is None:
            return
        running = self._running_here is not None
        status = "running" if running and debate.status in UNFINISHED else debate.status
        self.border_title = safe(DOT.join((debate.protocol, debate.id, status.replace("_", "-"))))
        self._headline.update(Group(*decision_page.headline(debate, running=running)))
        case = list(decision_page.case(debate, detailed=self.detailed))
        self._case.update(Group(*case))
        self._case.display = bool(case)
        self._count.update(Group(*decision_page.count(debate, detailed=self.detailed)))
        self._draw_board(debate)
        self.refresh_bindings()

    @property
    def _running_here(self) -> LiveRun | None:
        return self.live if self.live and self.debate and self.live.id == self.debate.id else None

    def _tick(self) -> None:
        if self.debate and self._running_here:
            self._draw_board(self.debate)

    def _draw_board(self, debate: DebateView) -> None:
        self._board.display = debate.decision is None
        if self._board.display:
            width = self.scrollable_content_region.width
            self._board.update(seat_board(debate, self._latest, self._running_here, width))

    async def _load(self) -> None:
        if (wanted := self._wanted) is None:
            return
        debate = await asyncio.to_thread(self._client.query, GetDebate(id=wanted))
        if wanted != self._wanted:
            return
        self._wanted = debate.stream  # which outlives the erasure of its id
        shown = self.debate
        if self._drawn != debate.head:
            self.debate, self._drawn, self._latest = debate, debate.head, latest_of(debate)
            self.draw()
        if shown and (shown.stream, shown.status) != (debate.stream, debate.status):
            self.scroll_home(animate=False)
