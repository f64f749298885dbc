"""The store's debates, newest first, or the decisions that match a search."""

import asyncio
import textwrap
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.phrases import DOT
from moothall.adapters.formats.printable import visible
from moothall.adapters.formats.styled import COLOURS, safe
from moothall.adapters.tui.paged_list import Page, PagedList
from moothall.application.app import Client
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import MAX_HITS, Hit, Search
from moothall.application.messages.views import DebateSummary
from moothall.domain.lifecycle import Status
from moothall.domain.texts import shorten

PAGE = 50
_GUTTERS = 3  # the padding and the scroll bar


class History(PagedList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.recall", show=False, tooltip="Put its question in the prompt"),
        Binding("right", "app.focus('output')", show=False),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__("history", ruled=True)
        self._client = client
        self._tokens: dict[int, str | None] = {0: None}
        self._columns = 24
        self.words = ""
        """What is searched for; empty for the whole history."""
        self.border_title = "History"

    def search(self, words: str, row: int | None = 0) -> None:
        self.words = words
        self.border_title = "Best matches" if words else "History"
        self.go_to(0, row)

    def leave_by_the_top(self) -> None:
        self.screen.query_one("#search" if self.words else "#prompt").focus()

    def on_resize(self) -> None:
        if self.size.width:  # it has none while it makes way for the output
            self._columns = max(self.size.width - _GUTTERS, 10)
            self.reloader.request()

    def on_focus(self) -> None:
        if self.highlighted is None:
            self.action_first()

    async def fetch(self, number: int) -> Page:
        rows, more = await asyncio.to_thread(self._matches if self.words else self._newest, number)
        if not rows:
            return Page({}, False, "no decision matches" if self.words else "nothing yet")
        caption = f"{number * PAGE + 1:,}-{number * PAGE + len(rows):,}"
        return Page(rows, more, f"{caption}, ] for more" if more else caption if number else "")

    def _newest(self, number: int) -> tuple[dict[str, Text], bool]:
        page = self._client.query(ListDebates(limit=PAGE, page_token=self._tokens[number]))
        self._tokens[number + 1] = page.next_page_token
        rows = {each.id: _row(each, each.opened_at, self._columns) for each in page.debates}
        return rows, bool(page.next_page_token)

    def _matches(self, number: int) -> tuple[dict[str, Text], bool]:
        end = (number + 1) * PAGE
        query = parse(Search, query=self.words, limit=min(end + 1, MAX_HITS), snippets=False)
        hits = self._client.query(query).hits
        rows = {hit.id: _row(hit, hit.decided_at, self._columns) for hit in hits[end - PAGE : end]}
        return rows, len(hits) > end


def _row(debate: DebateSummary | Hit, at: str, columns: int) -> Text:
    if debate.status is Status.DECIDED:
        label = "superseded" if debate.superseded_by else outcome_label(debate) or "decided"
        standing = safe(shorten(label, 17), COLOURS.get(label, "cyan"))
    else:
        standing = Text(debate.status.replace("_", "-"), "magenta")
    mark = f"{DOT}offline" if debate.offline else ""
    standing.truncate(max(columns - len(mark), 1), overflow="ellipsis")
    date = DOT + at[:10]
    facts = mark + date if standing.cell_len + len(mark + date) <= columns else mark
    words = visible(shorten(debate.topic, 4 * columns))
    topic = textwrap.fill(words, columns, max_lines=2, placeholder="\u2026")
    return Text.assemble(topic, "\n", standing, (facts, "dim"))
