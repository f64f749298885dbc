"""The search read model in SQLite: one FTS5 table a field, so each has its own lengths."""

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any

from moothall.adapters.store.searchable import StoredIndex, conditions, damaged_index
from moothall.application.ports.search import Listing, SearchField, SearchFilter, SearchRow
from moothall.domain.search.relevance import WEIGHTS
from moothall.domain.search.words import is_prefix

# The words come already cut and folded, so the tokenizer must split at spaces alone.
DEFINITION = (
    'fts5(words, sources UNINDEXED, tokenize="porter unicode61 remove_diacritics 2 '
    "categories 'L* M* N* Co' tokenchars '+#'\")"
)
_SHADOWS = ("config", "content", "data", "docsize", "idx")
_MARK = "\x01"


class FieldTables(ABC):
    """Looking words up in `searchable` and the fields' tables, whichever database holds them."""

    def count(self, field: str, term: str) -> int:
        query = f"SELECT count(*) FROM search_{field} WHERE words MATCH :term"
        return int(self._run(query, term=_quoted(term))[0][0])

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> list[tuple[int, float]]:
        table = f"search_{field}"
        # FTS5's idf is all but zero for a common term. With an endless weight bm25() gives its
        # ceiling, so this ratio cancels the idf and leaves frequency and length.
        query = f"SELECT {table}.rowid, bm25({table}) / bm25({table}, 1e15) FROM {table}"
        where = conditions(only, "protocol = :protocol COLLATE NOCASE")
        if where:
            query += f" CROSS JOIN searchable ON position = {table}.rowid"
        if among is not None:  # the plus keeps FTS5 from starting afresh for each key
            where.append(f"+{table}.rowid IN (SELECT value FROM json_each(:among))")
        return self._run(
            f"{query} WHERE {' AND '.join(['words MATCH :term', *where])}",
            term=_quoted(term),
            among=json.dumps(list(among or ())),
            **only._asdict(),
        )

    def locate(self, key: int, field: str, term: str) -> tuple[str, str]:
        query = (
            f"SELECT highlight(search_{field}, 0, :mark, ''), sources FROM search_{field} "
            "WHERE words MATCH :term AND rowid = :key"
        )
        try:
            words, sources = self._run(query, mark=_MARK, term=_quoted(term), key=key)[0]
            before, _, after = words.partition(_MARK)
            return sources.split()[before.count("\n")], after.split(maxsplit=1)[0]
        except IndexError:
            raise damaged_index() from None

    def _insert(self, name: str, key: int, field: SearchField) -> None:
        insert = f"INSERT INTO search_{name} (rowid, words, sources)"
        self._run(f"{insert} VALUES (:key, :words, :sources)", key=key, **field._asdict())

    @abstractmethod
    def _run(self, sql: str, **values: object) -> list[Any]: ...


class FtsIndex(FieldTables, StoredIndex):
    def listings(self, ids: Collection[str]) -> dict[str, Listing | None]:
        query = (
            "SELECT value, position, searchable.status, protocol, decided_at FROM json_each(:ids) "
            "CROSS JOIN states ON name = value OR states.stream = value "
            "LEFT JOIN searchable ON searchable.stream = states.stream"
        )
        rows = self._run(query, ids=json.dumps(list(ids)))
        return {name: Listing(*listed) if listed[0] else None for name, *listed in rows}

    def is_sound(self) -> bool:
        try:
            return all(self._is_sound(f"search_{name}") for name in WEIGHTS)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
                return False
            raise

    def put(self, row: SearchRow) -> None:
        key = self._list(row)
        for name in WEIGHTS:
            table, old, new = f"search_{name}", self._field(name, key), row.fields.get(name)
            if old == new:
                continue
            if old:
                self._run(f"DELETE FROM {table} WHERE rowid = :key", key=key)
            if new:  # empty rows would drag down the mean length, and so sink every real one
                self._insert(name, key, new)
            if old:  # a deleted word stays in the index until its segments are merged
                self._run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def clear_words(self) -> None:
        for name in WEIGHTS:
            # FTS5 will not even drop a table whose settings or segment list are damaged.
            self._run("CREATE VIRTUAL TABLE temp.blank USING " + DEFINITION)
            self._copy("temp.blank", f"main.search_{name}")
            self._run("DROP TABLE temp.blank")
            self._run(f"DROP TABLE search_{name}")
            self._run(f"CREATE VIRTUAL TABLE search_{name} USING {DEFINITION}")

    def _is_sound(self, table: str) -> bool:
        # What FTS5's own check passes over: a row of no decision, a length for `sources`, which
        # bm25() would add in, and a pointer to a segment with no pages.
        strays = (
            f"SELECT id FROM {table}_content EXCEPT SELECT position FROM searchable "
            f"UNION SELECT id FROM {table}_docsize WHERE substr(sz, -1) != x'00' "
            f"UNION SELECT id FROM {table}_data WHERE id = 1 AND substr(block, -1) > x'00' "
            f"UNION SELECT segid FROM {table}_idx "
            f"WHERE segid NOT IN (SELECT id >> 37 FROM {table}_data)"
        )
        # The check counts as a write. On a copy, it keeps no writer waiting.
        self._run("SAVEPOINT checking")
        try:
            self._run(f"CREATE VIRTUAL TABLE temp.copy USING {DEFINITION}")
            settings = self._run("SELECT * FROM temp.copy_config")
            self._copy(f"main.{table}", "temp.copy")
            self._run("INSERT INTO temp.copy (copy) VALUES ('integrity-check')")
            return settings == self._run(f"SELECT * FROM {table}_config") and not self._run(strays)
        finally:
            self._run("ROLLBACK TO checking")
            self._run("RELEASE checking")

    def _copy(self, source: str, target: str) -> None:
        for shadow in _SHADOWS:
            self._run(f"DELETE FROM {target}_{shadow}")
            self._run(f"INSERT INTO {target}_{shadow} SELECT * FROM {source}_{shadow}")

    def _field(self, name: str, key: int) -> SearchField | None:
        rows = self._run(f"SELECT c0, c1 FROM search_{name}_content WHERE id = :key", key=key)
        return SearchField(*rows[0]) if rows else None

    def _run(self, sql: str, **values: object) -> list[Any]:
        cursor = self._connection.connection.cursor()
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def _quoted(term: str) -> str:
    """A term holds no quotation mark, so nothing in it can be read as FTS5's syntax."""
    return f'"{term}"*' if is_prefix(term) else f'"{term}"'
