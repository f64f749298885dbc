"""The advisory locks: one for writers, one for scrubbing, and one for each debate being run."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from moothall.adapters.store.postgres.connecting import Address, Driver, explain
from moothall.domain.errors import Conflict

# Pairs of numbers, which PostgreSQL keeps apart from the single numbers that runs take.
_MOOT = int.from_bytes(b"moot")
WRITE_LOCK = f"{_MOOT}, 1"
SCRUB_LOCK = f"{_MOOT}, 2"


class AdvisoryRunLocks:
    """All are held on one connection, so the server frees them when this process dies.

    A restart of the database frees them too, until the next `hold` takes them again. A runner that
    another overtakes in between is fenced by its run's number.
    """

    def __init__(self, address: Address) -> None:
        self._address = address
        self._mutex = threading.Lock()
        self._driver: Driver | None = None
        self._held: set[int] = set()
        """A session may take its own lock twice, so the server cannot keep our threads apart."""

    @contextmanager
    def hold(self, stream: str) -> Iterator[None]:
        key = int.from_bytes(hashlib.sha256(stream.encode()).digest()[:8], signed=True)
        with self._mutex:
            if key in self._held or not self._take(key):
                raise Conflict("The debate is already being run.")
            self._held.add(key)
        try:
            yield
        finally:
            with self._mutex:
                self._held.remove(key)
                with suppress(psycopg.Error):  # then the lock went with the connection
                    self._call("pg_advisory_unlock", key)

    def close(self) -> None:
        with self._mutex:
            self._disconnect()

    def _take(self, key: int) -> bool:
        if self._driver:
            with suppress(psycopg.Error):  # the database may have restarted since its last use
                return self._call("pg_try_advisory_lock", key)
        try:
            self._driver = self._address.connect()
            for held in self._held:
                self._call("pg_try_advisory_lock", held)
            return self._call("pg_try_advisory_lock", key)
        except psycopg.Error as error:
            raise explain(error) from None

    def _call(self, function: str, key: int) -> bool:
        if not self._driver:
            return False
        try:
            ((done,),) = self._driver.execute(f"SELECT {function}(%s::bigint)", [key])
        except BaseException:
            self._disconnect()  # nothing else tells which locks the session still has
            raise
        return bool(done)

    def _disconnect(self) -> None:
        if self._driver:
            self._driver.close()
        self._driver = None
