"""The two databases that a schedule can run on, each opened behind the product's back too."""

import sqlite3
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from pydantic import SecretStr

from moothall.adapters.store.postgres.store import PostgresStore
from moothall.adapters.store.sqlite.run_locks import FileRunLocks
from moothall.adapters.store.sqlite.store import SqliteStore
from support import postgres


class Sqlite:
    store = SqliteStore

    def __init__(self, home):
        self.address = home / "moothall.db"
        self.address.write_bytes(_empty_database())
        self._connection = sqlite3.connect(self.address, isolation_level=None)

    def run_locks(self, _):
        return FileRunLocks(self.address.with_name("runs"))

    def rows(self, query, *values):
        return self._connection.execute(query, values).fetchall()

    def stored_bytes(self):
        return b"".join(file.read_bytes() for file in self.address.parent.glob("moothall.db*"))

    @contextmanager
    def long_reader(self):
        with closing(sqlite3.connect(self.address, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM texts").fetchall()
            yield

    @staticmethod
    def failure():
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorname = "SQLITE_IOERR"
        return error

    def close(self):
        self._connection.close()


class Postgres:
    store = PostgresStore

    def __init__(self, cluster):
        self._cluster, self._url = cluster, cluster.new_database(f"TEMPLATE {_template(cluster)}")
        self.address = SecretStr(self._url)
        self._connection = postgres.connect(self._url)

    def run_locks(self, store):
        return store.run_locks

    def rows(self, query, *values):
        return self._connection.execute(query.replace("?", "%s"), values).fetchall()

    def stored_bytes(self):
        """All that a query can reach, which is what erasure promises there."""
        tables = self.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        rows = (row for (table,) in tables for row in self.rows(f"SELECT * FROM {table}"))
        return " ".join(map(repr, rows)).encode()

    @contextmanager
    def long_reader(self):
        with postgres.connect(self._url) as reader:
            reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM texts")
            yield

    @staticmethod
    def failure():
        return psycopg.OperationalError("server closed the connection unexpectedly")

    def close(self):
        self._connection.close()
        self._cluster.drop_database(self._url)


@cache
def _empty_database():
    with TemporaryDirectory() as folder:
        SqliteStore(path := Path(folder, "empty.db")).close()
        return path.read_bytes()


@cache
def _template(cluster):
    PostgresStore(SecretStr(url := cluster.new_database())).close()
    return url.rpartition("/")[2]
