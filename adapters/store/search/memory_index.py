"""A search index in memory, for decisions that are not the store's to keep. FTS5 holds it."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from moothall.adapters.store.search.stems import DEFINITION
from moothall.application.ports.search import Listing, SearchField, SearchFilter
from moothall.domain.search.relevance import WEIGHTS
from moothall.domain.search.words import is_prefix

_MARK = "\x01"
_CONDITIONS = {
    "status": "status = :status",
    "protocol": "protocol = :protocol COLLATE NOCASE",
    "since": "decided_at >= :since",
    "until": "decided_at <= :until",
}


class MemoryIndex:
    """One table for each field, so that each has its own lengths."""

    def __init__(self, rows: Iterable[tuple[Listing, Mapping[str, SearchField]]]) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._run("CREATE TABLE listed (key INTEGER PRIMARY KEY, status, protocol, decided_at)")
        for name in WEIGHTS:
            self._run(f"CREATE VIRTUAL TABLE {name} USING {DEFINITION}")
        with self._database:
            for listing, fields in sorted(rows, key=lambda row: row[0].key):  # FTS5's fast order
                self._database.execute("INSERT INTO listed VALUES (?, ?, ?, ?)", listing)
                for name, field in fields.items():
                    insert = f"INSERT INTO {name} (rowid, words, sources) VALUES (?, ?, ?)"
                    self._database.execute(insert, (listing.key, *field))

    def size(self) -> int:
        return int(self._run("SELECT count(*) FROM listed")[0][0])

    def count(self, field: str, term: str) -> int:
        query = f"SELECT count(*) FROM {field} WHERE words MATCH :term"
        return int(self._run(query, term=_quoted(term))[0][0])

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> list[tuple[int, float]]:
        # FTS5's idf is all but zero for a common term. With an endless weight bm25() gives its
        # ceiling, so this ratio cancels the idf and leaves frequency and length.
        query = f"SELECT {field}.rowid, bm25({field}) / bm25({field}, 1e15) FROM {field}"
        where = [condition for name, condition in _CONDITIONS.items() if getattr(only, name)]
        if where:
            query += f" CROSS JOIN listed ON key = {field}.rowid"
        if among is not None:  # the plus keeps FTS5 from starting afresh for each key
            where.append(f"+{field}.rowid IN (SELECT value FROM json_each(:among))")
        return self._run(
            f"{query} WHERE {' AND '.join(['words MATCH :term', *where])}",
            term=_quoted(term),
            among=json.dumps(list(among or ())),
            **only._asdict(),
        )

    def locate(self, key: int, field: str, term: str) -> tuple[str, str]:
        query = (
            f"SELECT highlight({field}, 0, :mark, ''), sources FROM {field} "
            "WHERE words MATCH :term AND rowid = :key"
        )
        ((words, sources),) = self._run(query, mark=_MARK, term=_quoted(term), key=key)
        before, _, after = words.partition(_MARK)
        return sources.split()[before.count("\n")], after.split(maxsplit=1)[0]

    def _run(self, sql: str, **values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(sql, values).fetchall()


def _quoted(term: str) -> str:
    """A term holds no quotation mark, so nothing in it can be read as FTS5's syntax."""
    return f'"{term}"*' if is_prefix(term) else f'"{term}"'
