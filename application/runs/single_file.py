"""Opening a burst of debates in order, so that the first ask their models while the rest open."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

PATIENCE_SECONDS = 10


class SingleFile:
    """Not a lock: nobody waits for long, or a stalled store's timeouts would add up."""

    def __init__(self) -> None:
        self._last: asyncio.Future[None] | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        ahead, own = self._last, asyncio.Future[None]()
        self._last = own
        try:
            if ahead and not ahead.done():
                await asyncio.wait([ahead], timeout=PATIENCE_SECONDS)
            yield
        finally:
            own.set_result(None)
