"""Reading a `court_table_ai.db` from a copy, since SQLite writes even to read a WAL."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, Json

from moothall.adapters.files import unreadable
from moothall.adapters.formats.court_table import vocabulary
from moothall.application.messages.fields import MAX_COUNT, parse
from moothall.application.timestamps import timestamp
from moothall.domain.errors import InvalidInput
from moothall.domain.values import MAX_TURNS

_HEADER = b"SQLite format 3\0"
_COLUMNS = {
    "agents": {"id", "name", "provider_url", "api_token", "model_name"},
    "discussions": {"id", "topic", "status", "agent_ids"},
    "discussion_logs": {"id", "discussion_id", "agent_id", "content", "status"},
}
# Go prints a time with its zone's name and a monotonic reading after the offset.
_GO_TIME = re.compile(r"(\S+ \S+) ([+-]\d{4}) .*")

Row = dict[str, Any]


def _time(value: object) -> str:
    try:
        moment = datetime.fromisoformat(_GO_TIME.sub(r"\1\2", str(value).strip()))
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise ValueError("is not a time") from None


Time = Annotated[str, BeforeValidator(_time)]
Whole = Annotated[int, Field(le=MAX_COUNT)]


class AgentRow(BaseModel):
    id: int
    name: str
    provider_type: str = ""
    provider_url: str
    api_token: str = Field("", repr=False)
    model_name: str
    timeout_seconds: int = vocabulary.TIMEOUT


class DiscussionRow(BaseModel):
    """The first releases kept no moderator, rounds, language or limit."""

    id: int = Field(ge=-(2**63), lt=2**63)  # its logs are looked up by it
    topic: str
    final_summary: str = ""
    status: Literal["running", "completed", "failed"]
    agent_ids: Json[list[int]]
    moderator_id: int | None = None
    max_rounds: Whole = vocabulary.ROUNDS
    language: str = vocabulary.LANGUAGE
    max_char_limit: Whole = vocabulary.CHARS
    created_at: Time


class LogRow(BaseModel):
    agent_id: int
    content: str = ""
    status: Literal["success", "timeout", "error"]
    response_time: Whole = 0
    is_moderator: bool = False
    created_at: Time


def is_database(path: Path) -> bool:
    """By its first bytes, since some releases put their connection's options in the file's name."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(len(_HEADER)) == _HEADER or path.suffix.lower() == ".db"
    except OSError as error:
        raise unreadable(path, error) from None


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def agents(self) -> Iterator[Row]:
        return self._rows("SELECT * FROM agents ORDER BY id")

    def discussions(self) -> Iterator[Row]:
        return self._rows("SELECT * FROM discussions ORDER BY id")

    def logs(self, discussion: int) -> list[LogRow]:
        query = "SELECT * FROM discussion_logs WHERE discussion_id = ? ORDER BY id LIMIT ?"
        return [parse(LogRow, **row) for row in self._rows(query, discussion, MAX_TURNS + 1)]

    def _rows(self, query: str, *values: int) -> Iterator[Row]:
        for row in self._connection.execute(query, values):
            yield {k: _text(v) if isinstance(v, bytes) else v for k, v in dict(row).items()}


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    try:
        with TemporaryDirectory() as folder, closing(sqlite3.connect(_copy(path, folder))) as copy:
            copy.text_factory, copy.row_factory = _text, sqlite3.Row
            _require_court_tables(copy, path)
            if copy.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it fails SQLite's integrity check")
            yield Database(copy)
    except sqlite3.Error as error:
        raise InvalidInput(f"{path} is damaged, or is not an SQLite database: {error}.") from None
    except UnicodeDecodeError:  # the driver's, at a column's name or at an error that quotes one
        raise InvalidInput(f"{path} is damaged: its schema is not UTF-8 text.") from None


def _copy(path: Path, folder: str) -> Path:
    """Copy the database with its WAL and rollback journal, which hold its latest changes."""
    real, copy = path.resolve(), Path(folder, "copy")
    sources = {end: real.with_name(real.name + end) for end in ("", "-wal", "-journal")}

    def stamps() -> dict[str, tuple[int, int]]:
        found = ((end, source.stat()) for end, source in sources.items() if source.exists())
        return {end: (status.st_size, status.st_mtime_ns) for end, status in found}

    try:
        for end in (before := stamps()):
            shutil.copyfile(sources[end], f"{copy}{end}")
        if stamps() != before:
            raise InvalidInput(f"{path} changed while it was read; stop Court Table first.")
    except OSError as error:
        raise unreadable(path, error) from None
    return copy


def _require_court_tables(connection: sqlite3.Connection, path: Path) -> None:
    query = "SELECT name FROM sqlite_master WHERE type = 'table'"
    tables = {name for (name,) in connection.execute(query)}
    for table, needed in _COLUMNS.items():
        # Use the same SELECT as for the rows, so an unreadable name fails before any import.
        columns = (
            connection.execute(f"SELECT * FROM {table}").description if table in tables else ()
        )
        present = {name for name, *_ in columns}
        if missing := sorted(needed - present):
            lack = f"column `{missing[0]}` in `{table}`" if present else f"table `{table}`"
            raise InvalidInput(f"{path} is not a Court Table database: it has no {lack}.")


def _text(stored: bytes) -> str:
    """Decode stored text, which Court Table cuts by bytes, sometimes inside a character."""
    return stored.decode(errors="replace")
