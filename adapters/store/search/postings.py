"""The bytes of an inverted index from which a decision's words can be erased in place.

Every `SEGMENT` rows of `search_words` get `BUCKETS` rows of `search_postings`, written once. A
bucket has a line for each stem of each row. Erasing puts spaces over lines, so no row ever moves.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from moothall.domain.search.words import is_prefix

SEGMENT = BUCKETS = 256

Posting = tuple[bytes, bytes, bytes, bytes]
"""A field's first two letters, a key, how often a stem is there, and the field's length."""
Matches = dict[int, tuple[int, int]]
"""By key, how often a term is in a field, and that field's length."""


class Stemmed(NamedTuple):
    """One field of one decision."""

    field: str
    key: int
    length: int
    stems: str


def bucket_of(stem: str) -> int:
    return zlib.crc32(stem.encode()) % BUCKETS


def buckets_of(rows: Iterable[Stemmed]) -> list[bytes]:
    lines: list[list[str]] = [[] for _ in range(BUCKETS)]
    for field, key, length, stems in rows:
        for stem, times in _counted(stems).items():
            lines[bucket_of(stem)].append(f"\n{stem} {field[:2]}{key} {times} {length}")
    return ["".join(bucket).encode() for bucket in lines]


def postings_in(lines: bytes, stem: str) -> list[Posting]:
    return re.findall(re.escape(f"\n{stem} ".encode()) + rb"(\w\w)(\d+) (\d+) (\d+)", lines)


def in_field(postings: Iterable[Posting], field: str) -> Matches:
    mark = field[:2].encode()
    return {int(key): (int(n), int(length)) for of, key, n, length in postings if of == mark}


def without(lines: bytes, field: str, key: int) -> bytes:
    """As long as before. It needs no list of the stems, which may be damaged."""
    mark = f" {field[:2]}{key} ".encode()
    if mark not in lines:
        return lines
    return b"\n".join(b" " * len(line) if mark in line else line for line in lines.split(b"\n"))


def unerased(lines: bytes) -> bytes:
    return re.sub(rb"\n ++(?![^\n])", b"", lines)


def _counted(stems: str) -> Counter[str]:
    """`X*` stands for the stems that begin with an unspaced character X."""
    split = stems.split()
    starts = () if stems.isascii() else (f"{stem[0]}*" for stem in split if is_prefix(stem[0]))
    return Counter([*split, *starts])
