"""The guided edit: stepping through what was drawn from the question."""

from typing import Any, get_args

from textual.widget import Widget

from moothall.adapters.tui.dialog import Dialog, DialogField
from moothall.application.catalogue import intake
from moothall.application.messages.commands import Ask
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ReadMessage
from moothall.domain.events.fields import Kind
from moothall.domain.parsing.question import split_list

DRAWN = ("title", "goals", "constraints", "kind")
_LISTS = ("goals", "constraints", "options")
_HINTS = {
    "title": "",
    "goals": "parted by commas",
    "constraints": "parted by commas",
    "options": "two or more to choose among, or none",
    "kind": ", ".join(get_args(Kind)),
}


class BriefScreen(Dialog[Ask]):
    def __init__(self, command: Ask) -> None:
        drawn = vars(intake(ReadMessage(topic=command.topic)))
        self._values: dict[str, Any] = vars(command) | {
            name: drawn[name] for name in DRAWN if getattr(command, name) is None
        }
        fields = [DialogField(name, self._shown(name), hint) for name, hint in _HINTS.items()]
        self._first_shown = {field: field.text for field in fields}
        super().__init__("The brief", "runs it", fields)

    async def check(self, field: Widget) -> None:
        await self.result()

    async def result(self) -> Ask:
        changed = {f.id or "": _read(f) for f, text in self._first_shown.items() if f.text != text}
        return parse(Ask, **self._values | changed)

    def _shown(self, name: str) -> str:
        return ", ".join(self._values[name]) if name in _LISTS else str(self._values[name])


def _read(field: DialogField) -> object:
    """A blank title or kind goes back to being drawn from the question."""
    if field.id in _LISTS:
        return split_list(field.text)
    return (field.text.lower() if field.id == "kind" else field.text).strip() or None
