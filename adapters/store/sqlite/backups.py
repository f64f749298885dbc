"""Backing up and restoring a SQLite store with SQLite's backup API, which copies a snapshot."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.adapters.store.sqlite.store import BUSY_SECONDS, DAMAGE_CODES
from moothall.domain.errors import AlreadyExists, Damaged, InvalidInput, Unavailable


def back_up(database: Path, target: Path) -> None:
    """The file appears whole or not at all."""
    if target.exists():
        raise AlreadyExists(f"{target} already exists; name a new file.")
    try:
        with TemporaryDirectory(dir=target.parent) as folder:
            copy = Path(folder, "copy")
            _copy(database, copy, journal="DELETE")
            copy.rename(target)
    except OSError as error:
        raise InvalidInput(f"Cannot write {target}: {error.strerror}.") from None


def take_copy(backup: Path, scratch: Path) -> None:
    if not _has(backup, "SELECT 1 FROM alembic_version"):
        raise Damaged(f"{backup} is damaged, or is not a moothall backup.")
    _copy(backup, scratch, journal="DELETE")


def is_occupied(database: Path) -> bool:
    """Whether the store may hold events. One that cannot be read counts as occupied."""
    return database.stat().st_size > 0 and not _has(database, "SELECT count(*) = 0 FROM events")


def install(scratch: Path, database: Path) -> None:
    """Replace the store in one transaction. A store too damaged to open is deleted first."""
    if not _has(database, "SELECT 1 FROM alembic_version"):
        for suffix in ("", "-wal", "-shm"):
            database.with_name(database.name + suffix).unlink(missing_ok=True)
    _copy(scratch, database, journal="WAL")


def _open(path: Path) -> closing[sqlite3.Connection]:
    uri = f"{path.absolute().as_uri()}?mode=rw"
    return closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS))


def _has(path: Path, query: str) -> bool:
    try:
        with _open(path) as connection:
            return connection.execute(query).fetchmany(1) == [(1,)]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(DAMAGE_CODES):
            return False
        raise Unavailable(f"Cannot read {path}: {error}.") from None


def _copy(source: Path, target: Path, journal: str) -> None:
    target.touch(mode=0o600)
    try:
        with _open(source) as old, _open(target) as new:
            old.backup(new)
            new.execute(f"PRAGMA journal_mode={journal}").fetchall()
    except sqlite3.Error as error:
        raise Unavailable(f"Cannot copy the database: {error}.") from None
