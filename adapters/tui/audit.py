"""The audit screen: every event of one debate, with what each seat said."""

import asyncio
from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static

from moothall.adapters.formats.phrases import DOT
from moothall.adapters.formats.styled import safe
from moothall.adapters.tui.notices import NoticeLine, Refusal
from moothall.adapters.tui.paged_list import Page, PagedList
from moothall.adapters.tui.timeline import Timeline
from moothall.application.app import Client
from moothall.application.messages.queries import GetDebate, GetLog
from moothall.domain.texts import shorten

PAGE = 200


class Events(PagedList):
    def __init__(self, client: Client, stream: str) -> None:
        super().__init__("events")
        self._client = client
        self._stream = stream
        self.timeline: Timeline | None = None
        self.border_title = "Audit timeline"
        self.go_to(0)

    async def fetch(self, number: int) -> Page:
        self.timeline = timeline = await asyncio.to_thread(self._read)
        shown, total = timeline.events[number * PAGE :][:PAGE], len(timeline.events)
        more = shown[-1].seq < total
        caption = f"{shown[0].seq:,}-{shown[-1].seq:,} of {total:,}{', ] for more' if more else ''}"
        return Page({str(event.seq): timeline.line(event) for event in shown}, more, caption)

    def point_at(self, key: str) -> None:
        """Highlight the row and post the message, since the event's text may have been erased."""
        self.highlighted = self.get_option_index(key)

    def _read(self) -> Timeline:
        debate = self._client.query(GetDebate(id=self._stream))
        return Timeline(debate, self._client.query(GetLog(id=self._stream)))


class AuditScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,a", "dismiss", "back"),
        Binding("right", "move_to('#account')", "read", priority=True),
        Binding("left", "move_to('#events')", "timeline", priority=True),
        Binding("question_mark", "app.help", "help"),
        Binding("q", "app.quit", "quit"),
    ]

    def __init__(self, client: Client, stream: str) -> None:
        super().__init__()
        self.events = Events(client, stream)
        self._title, self._account = Static(id="masthead"), Static()

    def compose(self) -> ComposeResult:
        yield self._title
        yield Container(self.events, VerticalScroll(self._account, id="account"), id="audit")
        yield NoticeLine()
        yield Footer()

    def action_move_to(self, pane: str) -> None:
        self.query_one(pane).focus()

    def on_option_list_option_highlighted(self, message: OptionList.OptionHighlighted) -> None:
        if timeline := self.events.timeline:
            debate, event = timeline.debate, timeline.events[int(message.option_id or 1) - 1]
            marks = ["offline"] if debate.offline else []
            self._title.update(safe(DOT.join([*marks, shorten(debate.topic, 200)]), "bold"))
            self._account.update(Group(*timeline.account(event)))
            self.query_one("#account").scroll_home(animate=False)

    def on_refusal(self, refusal: Refusal) -> None:
        self.query_one(NoticeLine).refuse(refusal.cause)
