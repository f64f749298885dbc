"""Reading the store off the screen's thread, and telling the user what came of something."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from moothall.adapters.formats.styled import safe
from moothall.domain.errors import MoothallError
from moothall.domain.wording import shorten

_NOTICE_CHARS = 400


@dataclass
class Refusal(Message):
    cause: str


class NoticeLine(Static):
    """It stays until the next one, so that a cause can be read at leisure."""

    def tell(self, words: str) -> None:
        self.update(safe(shorten(words, _NOTICE_CHARS)))
        self.remove_class("-refusal")
        self.display = bool(words)

    def refuse(self, cause: str) -> None:
        self.tell(cause)
        self.add_class("-refusal")


class Reloader:
    """One load at a time, so none overtakes another; requests made meanwhile count as one."""

    def __init__(self, load: Callable[[], Awaitable[None]]) -> None:
        self._load = load
        self._stale = asyncio.Event()

    def request(self) -> None:
        self._stale.set()

    async def serve(self, widget: Widget) -> None:
        while True:
            await self._stale.wait()
            self._stale.clear()
            try:
                await self._load()
            except MoothallError as error:
                widget.post_message(Refusal(str(error)))
