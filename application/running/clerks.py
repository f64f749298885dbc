"""The two queues in which a process's runs wait to write their prompts and record their replies.

In one queue, a debate's next prompts would wait behind every other debate's replies. A burst of
debates would then move in step, and each would wait for all the others at every phase.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


class Clerk:
    """Does one job at a time, in order of arrival, off the event loop."""

    def __init__(self) -> None:
        self._busy = asyncio.Lock()

    async def do(self, job: Callable[[], T]) -> T:
        async with self._busy:
            return await asyncio.to_thread(job)


@dataclass(frozen=True)
class Clerks:
    prompting: Clerk = field(default_factory=Clerk)
    recording: Clerk = field(default_factory=Clerk)
