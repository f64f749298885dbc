"""A form over the screen. Enter goes to the next field, and sends it from the last."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Static

from moothall.adapters.formats.styled import safe
from moothall.adapters.tui.fields import Entered, Field
from moothall.adapters.tui.notices import NoticeLine, Refusal
from moothall.domain.errors import MoothallError

Result = TypeVar("Result")


class DialogField(Field):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "next"),
        Binding("down", "down", show=False),
        Binding("up", "up", show=False),
    ]

    def __init__(self, name: str, text: str = "", hint: str = "") -> None:
        super().__init__(name, text)
        self.border_title, self.border_subtitle = name.capitalize(), hint

    def action_down(self) -> None:
        if self.navigator.is_last_wrapped_line(self.cursor_location):
            self.screen.focus_next()
        else:
            self.action_cursor_down()

    def action_up(self) -> None:
        if self.navigator.is_first_wrapped_line(self.cursor_location):
            self.screen.focus_previous()
        else:
            self.action_cursor_up()


class LinesField(DialogField):
    """One item a line, since an option or a path may hold a comma."""

    def __init__(self, name: str, items: Sequence[str], hint: str) -> None:
        super().__init__(name, "".join(f"{item}\n" for item in items), hint)

    @property
    def items(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.text.split("\n"))))

    def action_enter(self) -> None:
        if self.document[self.cursor_location[0]].strip():
            self.action_new_line()
        else:
            super().action_enter()


class Choice(Static, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "next"),
        Binding("left", "move(-1)", "choose", key_display="\u2190 \u2192"),
        Binding("right", "move(1)", show=False),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, name: str, choices: Sequence[str], chosen: str) -> None:
        super().__init__(id=name)
        self.border_title = name.capitalize()
        self._choices = choices
        self.chosen = chosen

    def render(self) -> Text:
        return Text("  ").join(
            safe(f"\u25cf\u00a0{each}", "bold cyan")
            if each == self.chosen
            else safe(f"\u25cb\u00a0{each}", "dim")
            for each in self._choices
        )

    def action_move(self, by: int) -> None:
        self.chosen = self._choices[(self._choices.index(self.chosen) + by) % len(self._choices)]
        self.refresh()

    def action_enter(self) -> None:
        self.post_message(Entered(self))


class Dialog(ModalScreen[Result]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel")]

    def __init__(self, heading: str, ending: str, parts: Sequence[Widget]) -> None:
        """`ending` says what Enter does in the last part."""
        super().__init__()
        self._heading, self._ending, self._parts = heading, ending, parts
        self.notice = NoticeLine()

    def compose(self) -> ComposeResult:
        with VerticalScroll(*self._parts, classes="dialog", can_focus=False) as dialog:
            dialog.border_title = self._heading
            dialog.border_subtitle = f"Enter in the last field {self._ending}"
            yield self.notice
        yield Footer()

    async def check(self, field: Widget) -> None:
        """Raises MoothallError if the field cannot be left as it is."""

    @abstractmethod
    async def result(self) -> Result:
        """Raises MoothallError if the form is refused."""

    def on_entered(self, entered: Entered) -> None:
        # In a worker, so that Esc still works while a large folder is read.
        if not any(worker.node is self for worker in self.workers):
            self.run_worker(self._go_on(entered.field))

    def on_refusal(self, refusal: Refusal) -> None:
        self.notice.refuse(refusal.cause)

    async def _go_on(self, field: Widget) -> None:
        try:
            await self.check(field)
            self.notice.tell("")
            if field is self._parts[-1]:
                self.dismiss(await self.result())
            else:
                self.focus_next()
        except MoothallError as error:
            self.notice.refuse(str(error))
