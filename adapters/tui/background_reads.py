"""Reading the store off the screen's thread."""

import asyncio
from collections.abc import Awaitable, Callable

from textual.widget import Widget

from moothall.adapters.tui.notices import Refusal
from moothall.domain.errors import MoothallError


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
