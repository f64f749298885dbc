"""The store on one SQLite file, which any number of processes may share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from moothall.adapters.store import schema
from moothall.adapters.store.backend import Backend, Query
from moothall.adapters.store.event_log import EventLog
from moothall.adapters.store.search.memory_index import MemoryIndex
from moothall.adapters.store.sqlite import scrubbing
from moothall.adapters.store.transaction import SqlSnapshot, SqlTransaction
from moothall.domain.errors import Damaged, MoothallError, Unavailable

BUSY_SECONDS = 30
DAMAGE_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")


def _scan(connection: Connection, query: Query) -> Iterator[Any]:
    # A cursor left open by a reader who stops early would hold its snapshot.
    with connection.execute(query) as result:
        yield from result


def _flaw_in_pages(connection: Connection) -> str | None:
    found = str(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar())
    return None if found == "ok" else found.splitlines()[-1]


_BACKEND = Backend(_scan, (DBAPIError, sqlite3.Error), _flaw_in_pages)


class SqliteStore:
    def __init__(self, path: Path, *, immutable: bool = False) -> None:
        """An `immutable` file is read as it is, with no lock taken and no file made beside it."""
        self._path = path
        uri, query = path.absolute().as_uri(), {"uri": "true", "immutable": "1"}
        self._engine = create_engine(
            URL.create("sqlite", database=uri, query=query)
            if immutable
            else URL.create("sqlite", database=str(path)),
            # The store says BEGIN itself, because the driver's own BEGIN is deferred.
            connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
            paramstyle="named",
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._write_lock = threading.Lock()
        try:
            self._writer = self._engine.connect()
            if not immutable:
                self._prepare()
        except (sqlite3.Error, DBAPIError) as error:
            raise self._explain(error) from error
        self._log = EventLog()

    def _prepare(self) -> None:
        # Switching to WAL ignores the busy timeout, so simultaneous first starts must take turns.
        with FileLock(self._path.with_suffix(".lock")):
            # A turn dirties about nine pages, so smaller ones halve what its commit must sync.
            self._writer.exec_driver_sql("PRAGMA page_size=2048")
            self._writer.exec_driver_sql("PRAGMA journal_mode=WAL").all()
            if not schema.is_current(self._writer):
                with _transaction(self._writer, "BEGIN IMMEDIATE"):
                    schema.migrate(self._writer)
                self.scrub()  # an earlier version's file is rewritten now, not at the first erasure

    def is_current(self) -> bool:
        with self.reading() as snapshot:
            return schema.is_current(snapshot.connection)

    @contextmanager
    def reading(self) -> Iterator[SqlSnapshot]:
        try:
            with self._engine.connect() as connection, _transaction(connection, "BEGIN"):
                snapshot = SqlSnapshot(connection, self._log, _BACKEND)
                yield snapshot
        except (sqlite3.Error, DBAPIError) as error:
            raise self._explain(error) from error
        if snapshot.latest:
            self._log.keep(snapshot.latest)

    @contextmanager
    def writing(self) -> Iterator[SqlTransaction]:
        with self._write_lock:
            tx = SqlTransaction(self._writer, self._log, _BACKEND)
            try:
                with _transaction(self._writer, "BEGIN IMMEDIATE"):
                    yield tx
            except (sqlite3.Error, DBAPIError) as error:
                raise self._explain(error) from error
            if tx.latest:
                self._log.keep(tx.latest)

    def scrub(self, *, wait: bool = True, names: bool = False) -> bool:
        try:
            if names:  # an index keeps keys in its upper pages, and copies of those that moved
                with self._write_lock:
                    self._writer.exec_driver_sql("REINDEX names_by_name")
            with self._engine.connect() as connection:
                connection.detach()  # its shorter busy timeout must not go back into the pool
                return scrubbing.scrub(connection, wait=wait)
        except (sqlite3.Error, DBAPIError):
            return False

    index_of = staticmethod(MemoryIndex)

    def close(self) -> None:
        with self._write_lock:
            self._writer.close()
        self._engine.dispose()

    def _explain(self, error: sqlite3.Error | DBAPIError) -> MoothallError:
        cause = error.orig if isinstance(error, DBAPIError) else error
        code = getattr(cause, "sqlite_errorname", None)
        if code is None:  # the driver's own message would quote the text it could not decode
            return Damaged("The store holds a value that cannot be read; run `moothall verify`.")
        if code.startswith(DAMAGE_CODES):
            return Damaged(f"The store's database is damaged: {cause}.")
        return Unavailable(f"The store cannot be used, and nothing was changed: {cause}.")


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA fullfsync=ON")  # macOS's plain fsync stops at the drive's cache
    connection.execute("PRAGMA secure_delete=ON")


@contextmanager
def _transaction(connection: Connection, begin: str) -> Iterator[None]:
    driver: Any = connection.connection.driver_connection
    driver.execute(begin)
    try:
        yield
        driver.commit()
    finally:
        driver.rollback()  # does nothing after a commit
