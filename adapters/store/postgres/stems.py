"""Stemming with FTS5's own tokenizer, in memory, so that a query means the same on both stores.

PostgreSQL's `tsvector` stems differently, holds at most 1 MB and loses the order of words after
the 16,383rd.
"""

import sqlite3
import threading
from functools import cache

from moothall.adapters.store.sqlite.search_index import DEFINITION

_lock = threading.Lock()


def stems_of(words: str) -> list[str]:
    with _lock:
        scratch = _scratch()
        try:
            scratch.execute("INSERT INTO held (words) VALUES (?)", (words,))
            return [stem for (stem,) in scratch.execute("SELECT term FROM stems ORDER BY offset")]
        finally:
            scratch.rollback()


@cache
def _scratch() -> sqlite3.Connection:
    scratch = sqlite3.connect(":memory:", check_same_thread=False)
    # FTS5 cuts by bytes, so a stem may end in the middle of a character.
    scratch.text_factory = lambda stem: stem.decode(errors="backslashreplace")
    scratch.execute(f"CREATE VIRTUAL TABLE held USING {DEFINITION}")
    scratch.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(held, instance)")
    return scratch
