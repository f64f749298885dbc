"""What the search read model is on either database: a row in `searchable` for each decision."""

from abc import ABC, abstractmethod
from typing import Any

from sqlalchemy import Connection

from moothall.application.ports.rows import StateRow
from moothall.application.ports.search import (
    Found,
    SearchField,
    SearchFilter,
    SearchIndex,
    SearchRow,
)
from moothall.domain.errors import Damaged
from moothall.domain.search.relevance import WEIGHTS

_CONDITIONS = {
    "status": "status = :status",
    "since": "decided_at >= :since",
    "until": "decided_at <= :until",
    "without": "stream != :without",
}


def conditions(only: SearchFilter, same_protocol: str) -> list[str]:
    """Each database has its own way to ignore the case of a protocol's name."""
    known = _CONDITIONS | {"protocol": same_protocol}
    return [known[name] for name, value in only._asdict().items() if value]


def damaged_index() -> Damaged:
    return Damaged("The search index is damaged; run `moothall rebuild`.")


class StoredIndex(SearchIndex, ABC):
    """A decision's key is the position in the log of its conclusion."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def size(self) -> int:
        return int(self._run("SELECT count(*) FROM searchable")[0][0])

    def version(self) -> int:
        return int(self._run("SELECT coalesce(max(id), 0) FROM events")[0][0])

    def found(self, key: int) -> Found:
        query = (
            f"SELECT decided_at, synthesis, states.{', states.'.join(StateRow._fields)} "
            "FROM searchable JOIN states USING (stream) WHERE position = :key"
        )
        for decided_at, synthesis, *state in self._run(query, key=key):
            return Found(StateRow(*state), decided_at, synthesis.split())
        raise damaged_index()

    def stored(self, stream: str) -> SearchRow | None:
        query = (
            "SELECT position, CASE WHEN originator_id = stream THEN originator_version END, "
            "status, protocol, decided_at, synthesis FROM searchable "
            "LEFT JOIN events ON id = position WHERE stream = :stream"
        )
        for key, *columns in self._run(query, stream=stream):
            fields = {name: held for name in WEIGHTS if (held := self._field(name, key))}
            return SearchRow._make([stream, *columns, fields])
        return None

    def _list(self, row: SearchRow) -> int:
        """One row a statement: before any that may write more, FTS5 flushes a new segment."""
        conclusion = (
            "SELECT id FROM events WHERE originator_id = :stream AND originator_version = :seq"
        )
        ((key,),) = self._run(conclusion, stream=row.stream, seq=row.seq)
        self._run("DELETE FROM searchable WHERE stream = :stream", stream=row.stream)
        self._run("DELETE FROM searchable WHERE position = :key", key=key)
        values = ":key, :stream, :status, :protocol, :decided_at, :synthesis"
        self._run(f"INSERT INTO searchable VALUES ({values})", key=key, **row._asdict())
        return int(key)

    @abstractmethod
    def put(self, row: SearchRow) -> None: ...

    @abstractmethod
    def clear_words(self) -> None: ...

    @abstractmethod
    def _field(self, name: str, key: int) -> SearchField | None: ...

    @abstractmethod
    def _run(self, sql: str, **values: object) -> list[Any]: ...
