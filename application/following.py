"""One reader of the log's end for a whole process, which tells everyone else when to look."""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import contextmanager
from contextvars import Context

from moothall.application.ports import Store
from moothall.domain.errors import MoothallError

POLL_SECONDS = 0.1
_BATCH = 1000


class News(asyncio.Event):
    """Set when there may be more to read. Clear it before you read."""

    length: float = math.inf
    """The stream's, as far as the follower knows; one who has that many events need not look."""


class Follower:
    """It passes on no events, only that there are some, so a slow watcher costs it nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._flags: dict[str | None, set[News]] = defaultdict(set)
        self._task: asyncio.Task[None] | None = None
        self.tick = 0
        """Rises whenever flags are set."""

    @contextmanager
    def watching(self, stream: str | None) -> Iterator[News]:
        """Of one stream, or with None of the whole log."""
        flag = News()
        self._flags[stream].add(flag)
        self._task = self._task or asyncio.create_task(self._follow(), context=Context())
        try:
            yield flag
        finally:
            self._flags[stream].remove(flag)
            if not self._flags[stream]:
                del self._flags[stream]
            if not self._flags:
                self._task.cancel()
                self._task = None

    async def changes(self, stream: str | None) -> AsyncGenerator[None, None]:
        """Yields at once, and then whenever there may be more to read."""
        with self.watching(stream) as flag:
            while True:
                flag.clear()
                yield
                await flag.wait()

    async def _follow(self) -> None:
        position: int | None = None
        while True:
            try:
                position, grown = await asyncio.to_thread(self._look, position)
            except MoothallError:  # each watcher meets the failure in its own read
                position, grown = None, None
            if grown is None:
                self._wake(dict.fromkeys(self._flags, math.inf))
            elif grown:
                self._wake({None: math.inf} | grown)
            await asyncio.sleep(POLL_SECONDS)

    def _look(self, position: int | None) -> tuple[int, dict[str, int] | None]:
        """The log's end, and the length of each stream that grew; None if any of them may have."""
        with self._store.reading() as snapshot:
            if position is not None and len(rows := snapshot.log_after(position, _BATCH)) < _BATCH:
                return rows[-1].position if rows else position, {r.stream: r.seq for r in rows}
            return snapshot.length(), None

    def _wake(self, lengths: Mapping[str | None, float]) -> None:
        self.tick += 1
        for stream, length in lengths.items():
            for flag in self._flags.get(stream, ()):
                flag.length = length
                flag.set()
