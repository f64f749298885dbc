"""The store on a PostgreSQL database, which any number of processes and machines may share."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

import psycopg
from psycopg.pq import TransactionStatus
from pydantic import SecretStr
from sqlalchemy import BindTyping, Connection, create_engine

from moothall.adapters.store.backend import Backend
from moothall.adapters.store.event_log import EventLog
from moothall.adapters.store.postgres import connecting, schema, scrubbing
from moothall.adapters.store.postgres.connecting import Address, Driver, driver_of
from moothall.adapters.store.postgres.locks import WRITE_LOCK, AdvisoryRunLocks
from moothall.adapters.store.postgres.scanning import scan
from moothall.adapters.store.search.memory_index import MemoryIndex
from moothall.adapters.store.transaction import SqlSnapshot, SqlTransaction
from moothall.domain.errors import Unavailable

READERS = 8
"""A process has at most so many connections, and one each to write, scrub and hold run locks."""

_BACKEND = Backend(scan, unreadable=())
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Each statement after the lock sees all that earlier writers committed. A lock on the events table
# would do too, but would fight with autovacuum. A writer that freezes is cut off.
_WRITE = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '60s'; "
    f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
)
_IN_DOUBT = (
    "The database was lost during the commit, so the change may or may not be on record; "
    "look, or repeat the command with the same idempotency key."
)


class PostgresStore:
    def __init__(self, url: SecretStr, steps: Sequence[schema.SchemaStep] = ()) -> None:
        self._address = Address(url)
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._address.connect,
            isolation_level="AUTOCOMMIT",
            pool_size=READERS + 1,
            pool_pre_ping=True,
            use_native_hstore=False,
            hide_parameters=True,
        )
        # Otherwise a number is cast to 32 bits wherever a column is declared as an Integer.
        self._engine.dialect.bind_typing = BindTyping.NONE
        # Counted apart, so that slow readers cannot take the writer's connection.
        self._readers = threading.Semaphore(READERS)
        self._writer = threading.Semaphore(1)
        self.run_locks = AdvisoryRunLocks(self._address)
        try:
            self._prepare(steps)
        except BaseException:
            self.close()
            raise
        self._log = EventLog()

    def _prepare(self, steps: Sequence[schema.SchemaStep]) -> None:
        with self._transaction(self._readers, _READ) as connection:
            if schema.is_current(connection, steps):
                return
        with self._transaction(self._writer, _WRITE) as connection:
            schema.migrate(connection, steps)

    @contextmanager
    def reading(self) -> Iterator[SqlSnapshot]:
        with self._transaction(self._readers, _READ) as connection:
            snapshot = SqlSnapshot(connection, self._log, _BACKEND)
            yield snapshot
        if snapshot.latest:
            self._log.keep(snapshot.latest)

    @contextmanager
    def writing(self) -> Iterator[SqlTransaction]:
        with self._transaction(self._writer, _WRITE) as connection:
            tx = SqlTransaction(connection, self._log, _BACKEND)
            yield tx
        if tx.latest:
            self._log.keep(tx.latest)

    def scrub(self, *, wait: bool = True, names: bool = False) -> bool:
        try:
            with closing(self._address.connect()) as driver:
                return scrubbing.scrub(driver, wait=wait, names=names)
        except psycopg.Error:
            return False

    index_of = staticmethod(MemoryIndex)

    def close(self) -> None:
        self.run_locks.close()
        self._engine.dispose()

    @contextmanager
    def _transaction(self, places: threading.Semaphore, begin: str) -> Iterator[Connection]:
        if not places.acquire(timeout=connecting.WAIT_SECONDS):
            raise connecting.busy()
        try:
            with self._engine.connect() as connection:
                driver = driver_of(connection)
                try:
                    connection.exec_driver_sql(begin)
                    yield connection
                    _commit(driver, wrote=begin == _WRITE)
                finally:
                    with suppress(psycopg.Error):
                        driver.rollback()  # does nothing after a commit
                    if driver.closed:
                        connection.invalidate()
        except connecting.ERRORS as error:
            raise connecting.explain(error) from None
        finally:
            places.release()


def _commit(driver: Driver, *, wrote: bool) -> None:
    # After an error that somebody swallowed, COMMIT would roll back and report success.
    if driver.info.transaction_status is not TransactionStatus.INTRANS:
        raise psycopg.OperationalError("the transaction had already failed")
    try:
        driver.commit()
    except psycopg.Error:
        if wrote and driver.closed:
            raise Unavailable(_IN_DOUBT) from None
        raise
