"""A list that holds one page of rows, however many there are."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from moothall.adapters.tui.background_reads import Reloader


class Page(NamedTuple):
    rows: dict[str, Text]
    more: bool
    caption: str


class PagedList(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right_square_bracket", "turn(1)", show=False, tooltip="The next page"),
        Binding("left_square_bracket", "turn(-1)", show=False, tooltip="The previous page"),
        Binding("down", "down", show=False),
        Binding("up", "up", show=False),
    ]

    def __init__(self, name: str, *, ruled: bool = False) -> None:
        super().__init__(id=name, markup=False)
        self._rule = [None] if ruled else []
        self.reloader = Reloader(self._load)
        self._number = 0
        self._page = Page({}, more=False, caption="")
        self._kept: str | None = None
        self._turning: tuple[int, int | None] | None = None
        """The page that is loading, and the row to highlight on it."""

    @abstractmethod
    async def fetch(self, number: int) -> Page: ...

    def on_mount(self) -> None:
        self.run_worker(self.reloader.serve(self))
        self.reloader.request()

    def go_to(self, number: int, row: int | None = 0) -> None:
        """Load a page. With no `row`, the highlighted row stays highlighted."""
        self._turning = number, row
        self.reloader.request()

    def point_at(self, key: str) -> None:
        """Highlight the row as soon as it is loaded, without posting a highlight message."""
        self._kept = key
        with self.prevent(self.OptionHighlighted):
            self.highlighted = self.get_option_index(key) if key in self._page.rows else None

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._kept = event.option_id

    def action_turn(self, step: int, row: int = 0) -> None:
        if self._page.more if step > 0 else self._number:
            self.go_to(self._number + step, row)

    def action_down(self) -> None:
        if self.highlighted == self.option_count - 1:
            self.action_turn(1)
        else:
            self.action_cursor_down()

    def action_up(self) -> None:
        if self.highlighted:
            self.action_cursor_up()
        elif self._number:
            self.action_turn(-1, row=-1)
        else:
            self.leave_by_the_top()

    def leave_by_the_top(self) -> None:
        pass

    async def _load(self) -> None:
        turning = self._turning
        number, row = turning or (self._number, None)
        page = await self.fetch(number)
        if turning != self._turning or (page == self._page and not turning):
            return
        self._number, self._page, self._turning = number, page, None
        self.border_subtitle = page.caption
        scrolled = 0 if turning else self.scroll_y
        options = (Option(text, key) for key, text in page.rows.items())
        self.set_options([each for option in options for each in (option, *self._rule)])
        self.scroll_to(y=scrolled, animate=False, immediate=True)
        if row is not None and page.rows:
            self.highlighted = row % len(page.rows)
        elif self._kept:
            self.point_at(self._kept)
