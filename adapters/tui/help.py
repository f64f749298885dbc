"""The list of keys, made from the bindings' own tooltips."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "close")]

    def __init__(self, places: Mapping[str, Sequence[BindingType]]) -> None:
        super().__init__()
        self._places = places

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for place, bindings in self._places.items():
            for binding in (b for b in Binding.make_bindings(bindings) if b.tooltip):
                key = self.app.get_key_display(binding)
                table.add_row(Text(place, "dim"), Text(key, "bold cyan"), Text(binding.tooltip))
                place = ""
        with VerticalScroll(Static(table), classes="dialog") as dialog:
            dialog.border_title = "Keys"
            dialog.border_subtitle = "arrows, Tab or a click move between panes"
        yield Footer()
