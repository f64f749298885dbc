"""The two queues in which a process's runs wait to write their prompts and record their replies.

In one queue, a debate's next prompts would wait behind every other debate's replies. A burst of
debates would then move in step, and each would wait for all the others at every phase.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


class WorkQueue:
    """Does one job at a time, in order of arrival, on a thread that no slow query can take."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "work-queue")

    async def do(self, job: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, copy_context().run, job)


@dataclass(frozen=True)
class WorkQueues:
    prompting: WorkQueue = field(default_factory=WorkQueue)
    recording: WorkQueue = field(default_factory=WorkQueue)
