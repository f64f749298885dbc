"""The line that shows the result of the user's last action."""

from dataclasses import dataclass

from textual.message import Message
from textual.widgets import Static

from moothall.adapters.formats.styled import safe
from moothall.domain.texts import shorten

_NOTICE_CHARS = 400


@dataclass
class Refusal(Message):
    cause: str


class NoticeLine(Static):
    """Keeps a notice until the next one, so that there is time to read an error."""

    def tell(self, words: str) -> None:
        self.update(safe(shorten(words, _NOTICE_CHARS)))
        self.remove_class("-refusal")
        self.display = bool(words)

    def refuse(self, cause: str) -> None:
        self.tell(cause)
        self.add_class("-refusal")
