"""The search read model in PostgreSQL: a table a field, with a GIN index over each row's stems."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, column, select, table, text

from moothall.adapters.store.memory_index import MemoryIndex
from moothall.adapters.store.postgres.scanning import scan
from moothall.adapters.store.postgres.stems import stems_of
from moothall.adapters.store.searchable import StoredIndex, conditions, damaged_index
from moothall.application.ports.search import Listing, SearchField, SearchFilter, SearchRow
from moothall.domain.search.relevance import WEIGHTS
from moothall.domain.search.words import is_prefix

_K1, _B = 1.2, 0.75  # as in FTS5


class _Analysis(NamedTuple):
    stems: str
    """In order, for finding phrases."""
    counts: dict[str, int]
    """Of each stem, and of `X*` for the stems that begin with an unspaced character X."""
    length: int


class _Match(NamedTuple):
    condition: str
    frequency: str
    values: dict[str, object]


class GinIndex(StoredIndex):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._mean_lengths: dict[str, float] = {}

    def count(self, field: str, term: str) -> int:
        match = _match(term)
        query = f"SELECT count(*) FROM search_{field} WHERE {match.condition}"
        return int(self._run(query, **match.values)[0][0])

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> list[tuple[int, float]]:
        match = _match(term)
        query = f"SELECT position, {match.frequency}, length FROM search_{field}"
        if where := conditions(only, 'lower(protocol) = lower(:protocol COLLATE "C")'):
            query += " JOIN searchable USING (position)"
        if among is not None:
            where.append("position = ANY(CAST(:among AS bigint[]))")
        rows = self._run(
            f"{query} WHERE {' AND '.join([match.condition, *where])}",
            among=list(among or ()),
            **match.values,
            **only._asdict(),
        )
        mean = self._mean_length(field)
        return [(key, n / (n + _K1 * (1 - _B + _B * length / mean))) for key, n, length in rows]

    def locate(self, key: int, field: str, term: str) -> tuple[str, str]:
        if not (held := self._field(field, key)):
            raise damaged_index()
        return MemoryIndex([(Listing(key, "", None, None), {field: held})]).locate(key, field, term)

    def listings(self, ids: Collection[str]) -> dict[str, Listing | None]:
        query = (
            "SELECT asked, position, searchable.status, protocol, decided_at "
            "FROM unnest(CAST(:ids AS text[])) AS asked "
            "JOIN states ON name = asked OR states.stream = asked "
            "LEFT JOIN searchable ON searchable.stream = states.stream"
        )
        rows = self._run(query, ids=[name for name in ids if name.isascii()])  # as every id is
        return {name: Listing(*listed) if listed[0] else None for name, *listed in rows}

    def is_sound(self) -> bool:
        return all(self._is_sound(f"search_{name}") for name in WEIGHTS)

    def put(self, row: SearchRow) -> None:
        key = self._list(row)
        for name in WEIGHTS:
            old, new = self._field(name, key), row.fields.get(name)
            if old and old != new:
                self._run(f"DELETE FROM search_{name} WHERE position = :key", key=key)
            if new and old != new:
                self._insert(name, key, new)

    def clear_words(self) -> None:
        for name in WEIGHTS:  # TRUNCATE would empty the table under readers' snapshots too
            self._run(f"DELETE FROM search_{name}")

    def _insert(self, name: str, key: int, field: SearchField) -> None:
        analysis = _analyse(field.words)
        self._run(
            f"INSERT INTO search_{name} VALUES (:key, :words, :sources, :stems, :counts, :length)",
            key=key,
            **field._asdict(),
            **analysis._asdict() | {"counts": json.dumps(analysis.counts)},
        )

    def _is_sound(self, name: str) -> bool:
        if self._run(f"SELECT position FROM {name} EXCEPT SELECT position FROM searchable LIMIT 1"):
            return False
        rows = select(table(name, *map(column, ("words", *_Analysis._fields))))
        return all(row[1:] == _analyse(row[0]) for row in scan(self._connection, rows))

    def _mean_length(self, field: str) -> float:
        if field not in self._mean_lengths:
            ((mean,),) = self._run(f"SELECT avg(length) FROM search_{field}")
            self._mean_lengths[field] = float(mean or 1)
        return self._mean_lengths[field]

    def _field(self, name: str, key: int) -> SearchField | None:
        rows = self._run(f"SELECT words, sources FROM search_{name} WHERE position = :key", key=key)
        return SearchField(*rows[0]) if rows else None

    def _run(self, sql: str, **values: object) -> list[Any]:
        result = self._connection.execute(text(sql), values)
        return list(result) if result.returns_rows else []


def _analyse(words: str) -> _Analysis:
    stems = stems_of(words)
    counts = Counter(stems) + Counter(f"{stem[0]}*" for stem in stems if is_prefix(stem[:1]))
    return _Analysis(_spaced(stems), dict(counts), len(stems))


def _match(term: str) -> _Match:
    stems = [f"{term}*"] if is_prefix(term) else stems_of(term)
    if len(stems) <= 1:
        return _Match("counts ? :stem", "CAST(counts ->> :stem AS int)", {"stem": "".join(stems)})
    return _Match(
        "counts ?& CAST(:stems AS text[]) AND strpos(stems, :phrase) > 0",
        "(length(stems) - length(replace(stems, :phrase, ''))) / length(:phrase)",
        {"stems": stems, "phrase": _spaced(stems)},
    )


def _spaced(stems: list[str]) -> str:
    """Pad each stem with its own spaces, so that adjacent phrase matches do not overlap."""
    return "".join(f" {stem} " for stem in stems)
