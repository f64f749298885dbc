"""Spacing out writes, as GitHub's "Best practices for using the REST API" asks."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_WRITES = 1.0


class Pacer:
    """Does all the waiting, so that a test can give it another clock."""

    def __init__(
        self,
        now: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.sleep = sleep
        self._now = now
        self._lock = threading.Lock()
        self._next_write = -math.inf

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One write at a time, each a second after the last one ended."""
        with self._lock:
            if (early := self._next_write - self._now()) > 0:
                self.sleep(early)
            try:
                yield
            finally:
                self._next_write = self._now() + _SECONDS_BETWEEN_WRITES
