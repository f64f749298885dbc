"""A search index in memory, for decisions that are not the store's to keep."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from moothall.adapters.store.sqlite.search_index import DEFINITION, FieldTables
from moothall.application.ports.search import Listing, SearchField
from moothall.domain.search.relevance import WEIGHTS


class MemoryIndex(FieldTables):
    """The store's own tables and tokenizer, so that a query means the same in both."""

    def __init__(self, rows: Iterable[tuple[Listing, Mapping[str, SearchField]]]) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._run(
            "CREATE TABLE searchable (position INTEGER PRIMARY KEY, status, protocol, decided_at)"
        )
        for name in WEIGHTS:
            self._run(f"CREATE VIRTUAL TABLE search_{name} USING {DEFINITION}")
        with self._database:
            for listing, fields in sorted(rows, key=lambda row: row[0].key):  # FTS5's fast order
                self._database.execute("INSERT INTO searchable VALUES (?, ?, ?, ?)", listing)
                for name, field in fields.items():
                    self._insert(name, listing.key, field)

    def size(self) -> int:
        return int(self._run("SELECT count(*) FROM searchable")[0][0])

    def _run(self, sql: str, **values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(sql, values).fetchall()
