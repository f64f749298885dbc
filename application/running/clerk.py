"""The one thread on which runs write their prompts and record their replies, oldest debate first.

Writes are serial anyway. Taken in order of arrival, a burst of debates would move in step, and each
would wait for all the others at every phase.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Clerk:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "clerk")
        self._tray: PriorityQueue[tuple[str, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._arrivals = count()

    async def do(self, opened_at: str, work: Callable[[], T]) -> T:
        result: Future[T] = Future()
        self._tray.put((opened_at, next(self._arrivals), partial(copy_context().run, work), result))
        self._thread.submit(self._do_the_oldest)
        return await asyncio.wrap_future(result)

    def _do_the_oldest(self) -> None:
        *_, work, result = self._tray.get()
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)
