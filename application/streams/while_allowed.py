"""Ending a stream once its watcher has signed out or lost access, whether or not it has news."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import ExitStack
from typing import TypeVar

from moothall.application.messages.caller import Caller
from moothall.application.messages.run import News
from moothall.application.streams.audience import ACCESS_STREAMS
from moothall.application.streams.log_poller import LogPoller
from moothall.domain.errors import Forbidden

T = TypeVar("T")

_CHECK_SECONDS = 1


async def while_allowed(
    items: AsyncGenerator[T, None],
    poller: LogPoller,
    identify: Callable[[], Caller],
    admitted: Caller | None,
    *,
    in_session: bool,
) -> AsyncGenerator[T, None]:
    """A session ends with no event, so it is looked up before every item and every second."""
    changed, coming = News(), None
    changed.set()
    with ExitStack() as watches:
        for stream in ACCESS_STREAMS:
            watches.enter_context(poller.watching(stream, changed))
        try:
            while True:
                coming = coming or asyncio.ensure_future(anext(items))
                await asyncio.wait([coming], timeout=_CHECK_SECONDS)
                arrived = coming.done()
                if in_session or changed.is_set():
                    changed.clear()
                    now = await asyncio.to_thread(identify)
                    if not now.has_all_of(admitted := admitted or now):
                        raise Forbidden("Your access has been narrowed; connect again.")
                if arrived:
                    if isinstance(coming.exception(), StopAsyncIteration):
                        return
                    item, coming = coming.result(), None
                    yield item
        finally:
            if not (coming and coming.cancel()):  # cancelling a step ends the generator too
                await items.aclose()
