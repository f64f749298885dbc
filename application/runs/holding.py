"""Holding a run lock from the event loop, which must not wait for a database or a file."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from moothall.application.ports.runs import RunLocks


@asynccontextmanager
async def holding(locks: RunLocks, stream: str) -> AsyncIterator[None]:
    """The lock is given up even if the task is cancelled while a thread is taking it."""
    held = ExitStack()
    taking = asyncio.ensure_future(asyncio.to_thread(held.enter_context, locks.hold(stream)))

    async def release() -> None:
        await asyncio.wait([taking])
        await asyncio.to_thread(held.close)

    try:
        await asyncio.shield(taking)
        yield
    finally:
        await asyncio.shield(release())
