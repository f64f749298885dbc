"""One reader of the log's end for a whole process, which tells everyone else when to look."""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import Context

from eventsourcing.persistence import Notification

from moothall.application.messages.run import News
from moothall.application.messages.streams import Stopping
from moothall.application.ports.store import Store
from moothall.domain.errors import MoothallError
from moothall.domain.events import TextsRedacted
from moothall.domain.events.person import PersonErased

POLL_SECONDS = 0.1
_BATCH = 1000
_ERASURES = (TextsRedacted.type, PersonErased.type)


class LogPoller:
    """It passes on no events, only that there are some, so a slow watcher costs it nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._flags: dict[str | None, set[News]] = defaultdict(set)
        self._task: asyncio.Task[None] | None = None
        self.tick = 0
        """Counts the times that watchers were told of news."""
        self.erasures = 0
        """Rises when a text that was read earlier may have been erased."""
        self._stopping = False

    @contextmanager
    def watching(self, stream: str | None, flag: News | None = None) -> Iterator[News]:
        """A flag that is set when the stream grows; with None, when the log does."""
        flag = flag or News()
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

    async def changes(
        self, stream: str | None, flag: News | None = None
    ) -> AsyncGenerator[None, None]:
        """Yields at once, and then whenever there may be more to read."""
        with self.watching(stream, flag) as flag:
            while not self._stopping:
                flag.clear()
                yield
                await flag.wait()
        raise Stopping("The server is stopping; connect again.")

    def stop(self) -> None:
        """End every `changes`. Those who are only `watching` go on being told."""
        self._stopping = True
        self._wake(dict.fromkeys(self._flags, math.inf))

    async def _follow(self) -> None:
        position: int | None = None
        while True:
            try:
                position, rows = await asyncio.to_thread(self._look, position)
            except MoothallError:  # each watcher meets the failure in its own read
                position, rows = None, None
            self.erasures += rows is None or any(row.topic in _ERASURES for row in rows)
            if rows is None:
                self._wake(dict.fromkeys(self._flags, math.inf))
            elif rows:
                self._wake(
                    {None: math.inf}
                    | {str(row.originator_id): row.originator_version for row in rows}
                )
            await asyncio.sleep(POLL_SECONDS)

    def _look(self, position: int | None) -> tuple[int, Sequence[Notification] | None]:
        """The log's last position, and the new events; None if any stream may have changed."""
        with self._store.reading() as snapshot:
            end = snapshot.log.length()
            if position is None or not 0 <= end - position < _BATCH:
                return end, None
            return end, snapshot.log.select_notifications(
                position + 1, _BATCH
            ) if end > position else []

    def _wake(self, lengths: Mapping[str | None, float]) -> None:
        self.tick += 1
        for stream, length in lengths.items():
            for flag in self._flags.get(stream, ()):
                flag.length = length
                flag.set()
