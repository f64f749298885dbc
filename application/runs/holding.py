"""Holding a run lock from the event loop, which must not wait for a database or a file."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from moothall.application.ports.runs import RunLocks


@asynccontextmanager
async def holding(locks: RunLocks, stream: str) -> AsyncIterator[None]:
    """The lock is given up even if the task is cancelled while a thread is taking it."""
    held, one_at_a_time, unwanted = ExitStack(), threading.Lock(), threading.Event()

    def take() -> None:
        with one_at_a_time:
            if not unwanted.is_set():
                held.enter_context(locks.hold(stream))

    def give_up() -> None:
        with one_at_a_time:
            unwanted.set()
            held.close()

    try:
        await asyncio.to_thread(take)
        yield
    finally:
        # Not a task of its own: a loop that is closing cancels every task, shielded or not.
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, give_up))
