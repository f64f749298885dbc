"""One reader of the log's end for a whole process, which tells everyone else when to look."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import Context

from moothall.application.ports import Store
from moothall.domain.errors import MoothallError

POLL_SECONDS = 0.1
_BATCH = 1000


class Follower:
    """It passes on no events, only that there are some, so a slow watcher costs it nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._flags: dict[str | None, set[asyncio.Event]] = defaultdict(set)
        self._task: asyncio.Task[None] | None = None
        self.tick = 0
        """Rises whenever flags are set."""

    @contextmanager
    def watching(self, stream: str | None) -> Iterator[asyncio.Event]:
        """A flag that is set when the stream, or with None the log, may have grown.

        Clear it before you read.
        """
        flag = asyncio.Event()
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
                self._wake(self._flags)
            elif grown:
                self._wake([None, *grown])
            await asyncio.sleep(POLL_SECONDS)

    def _look(self, position: int | None) -> tuple[int, set[str] | None]:
        """The log's end, and the streams that have grown; None if any of them may have."""
        with self._store.reading() as snapshot:
            if position is not None and len(rows := snapshot.log_after(position, _BATCH)) < _BATCH:
                return rows[-1].position if rows else position, {row.stream for row in rows}
            return snapshot.length(), None

    def _wake(self, streams: Iterable[str | None]) -> None:
        self.tick += 1
        for stream in streams:
            for flag in self._flags.get(stream, ()):
                flag.set()
