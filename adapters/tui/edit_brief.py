"""The guided edit: stepping through what was drawn from the question."""

from typing import Any, ClassVar, get_args

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer

from moothall.adapters.tui.fields import Field
from moothall.adapters.tui.notices import NoticeLine, Refusal
from moothall.application.catalogue import intake
from moothall.application.messages.commands import Ask
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ReadMessage
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Kind
from moothall.domain.parsing.question import split_list

_LISTS = ("goals", "constraints", "options")
_HINTS = {
    "title": "",
    "goals": "parted by commas",
    "constraints": "parted by commas",
    "options": "two or more to choose among, or none",
    "kind": ", ".join(get_args(Kind)),
}


class BriefField(Field):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "next, then run"),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]


class BriefScreen(ModalScreen[Ask]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel")]

    def __init__(self, command: Ask) -> None:
        super().__init__()
        self._command = command
        self._values: dict[str, Any] = vars(intake(ReadMessage(topic=command.topic))) | {
            name: value for name in _HINTS if (value := getattr(command, name)) is not None
        }
        self._first_shown: dict[Field, str] = {}

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as dialog:
            dialog.border_title = "The brief"
            for name, hint in _HINTS.items():
                value = self._values[name]
                field = BriefField(name, ", ".join(value) if name in _LISTS else value)
                field.border_title, field.border_subtitle = name.capitalize(), hint
                self._first_shown[field] = field.text
                yield field
            yield NoticeLine()
        yield Footer()

    def on_field_entered(self, entered: Field.Entered) -> None:
        fields = list(self._first_shown)
        last = entered.field is fields[-1]
        changed = {f.id or "": _read(f) for f in fields if f.text != self._first_shown[f]}
        try:
            command = parse(Ask, **(vars(self._command) | self._values | changed))
        except InvalidInput as error:
            self.query_one(NoticeLine).refuse(str(error))
            return
        self.query_one(NoticeLine).tell("")
        if last:
            self.dismiss(command)
        else:
            self.focus_next()

    def on_refusal(self, refusal: Refusal) -> None:
        self.query_one(NoticeLine).refuse(refusal.cause)


def _read(field: Field) -> object:
    """A blank title or kind goes back to being drawn from the question."""
    if field.id in _LISTS:
        return split_list(field.text)
    return (field.text.lower() if field.id == "kind" else field.text).strip() or None
