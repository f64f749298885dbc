"""Stemming with FTS5's own tokenizer, in memory, so that a query means the same in every index."""

import sqlite3
import threading
from functools import cache

# The words come already cut and folded, so the tokenizer must split at spaces alone.
DEFINITION = (
    'fts5(words, sources UNINDEXED, tokenize="porter unicode61 remove_diacritics 2 '
    "categories 'L* M* N* Co' tokenchars '+#'\")"
)
_MOST_KNOWN = 50_000

_lock = threading.Lock()
_known: dict[str, str] = {}


def stems_of(words: str) -> str:
    """Each stem has a space of its own on both sides, so that phrases can be counted as text."""
    split = words.split()
    with _lock:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        if new := list(set(split).difference(_known)):
            _known.update(zip(new, _stem_each(new), strict=True))
        return "".join(map(_known.__getitem__, split))


def _stem_each(words: list[str]) -> list[str]:
    scratch, stems = _scratch(), [""] * len(words)
    try:
        scratch.executemany("INSERT INTO held (rowid, words) VALUES (?, ?)", enumerate(words))
        for number, stem in scratch.execute("SELECT doc, term FROM stems ORDER BY offset"):
            stems[number] += f" {stem} "
    finally:
        scratch.rollback()
    return stems


@cache
def _scratch() -> sqlite3.Connection:
    scratch = sqlite3.connect(":memory:", check_same_thread=False)
    # FTS5 cuts by bytes, so a stem may end in the middle of a character.
    scratch.text_factory = lambda stem: stem.decode(errors="backslashreplace")
    scratch.execute(f"CREATE VIRTUAL TABLE held USING {DEFINITION}")
    scratch.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(held, instance)")
    return scratch
