"""Text input widgets. Every printable key is text in them, never a shortcut."""

import re
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget
from textual.widgets import TextArea

from moothall.adapters.formats.printable import visible
from moothall.adapters.tui.notices import Refusal
from moothall.domain.values import MAX_TOPIC_CHARS


@dataclass
class Entered(Message):
    field: Widget

    @property
    def control(self) -> Widget:
        return self.field


class Field(TextArea):
    """A TextArea sends control characters straight to the terminal, so none is let in."""

    def __init__(self, name: str, text: str = "", placeholder: str = "") -> None:
        super().__init__(
            visible(text), id=name, placeholder=placeholder, highlight_cursor_line=False
        )
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        """Replace the text as an edit, so that Ctrl-Z brings back what was there."""
        self.replace(visible(text), (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    def on_key(self, event: events.Key) -> None:
        # Not a priority binding, which would be handled before letters that are still queued.
        if event.key == "enter":
            event.prevent_default().stop()
            self.action_enter()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        if len(event.text) > MAX_TOPIC_CHARS:
            limit = f"the limit of {MAX_TOPIC_CHARS:,} characters"
            self.post_message(Refusal(f"Nothing was pasted: it is over {limit}."))
        else:
            text = visible(re.sub(r"\r\n?", "\n", event.text))
            self.replace(text, *self.selection, maintain_selection_offset=False)

    def action_enter(self) -> None:
        self.post_message(Entered(self))

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)


class Prompt(Field):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "run", tooltip="Ask the question"),
        Binding("ctrl+t", "screen.intent", "switch", tooltip="Decide, choose, answer or review"),
        Binding("ctrl+o", "screen.setup", "files", tooltip="Files, options, follow-up, workspace"),
        Binding("ctrl+g", "screen.brief", "brief", tooltip="Correct the brief first, then run"),
        Binding("ctrl+j", "new_line", "new line", tooltip="Start a new line"),
        Binding("escape", "screen.browse", "leave", tooltip="Leave the prompt"),
        Binding("f1", "app.help", "help"),
        Binding("down", "down", show=False),
        Binding("right", "right", show=False),
    ]

    def __init__(self) -> None:
        super().__init__("prompt")

    async def action_down(self) -> None:
        if self.navigator.is_last_wrapped_line(self.cursor_location):
            await self.run_action("screen.browse")
        else:
            self.action_cursor_down()

    async def action_right(self) -> None:
        if self.cursor_at_end_of_text and self.selection.is_empty:
            await self.run_action("app.focus('output')")
        else:
            self.action_cursor_right()


class SearchField(Field):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "search"),
        Binding("down", "screen.browse", show=False),
    ]
