"""What search needs from the store."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from moothall.application.ports.rows import (
    StateRow,
)


class SearchField(NamedTuple):
    words: str
    """One line for each text."""
    sources: str
    """Each line's commitment, with spaces between."""


class SearchRow(NamedTuple):
    stream: str
    seq: int
    """Of the conclusion."""
    status: str
    protocol: str
    decided_at: str
    synthesis: str
    """Its commitments, with spaces between."""
    fields: Mapping[str, SearchField]


class SearchFilter(NamedTuple):
    status: str | None = None
    protocol: str | None = None
    since: str | None = None
    until: str | None = None
    without: str | None = None
    """A stream to leave out."""


class Listing(NamedTuple):
    """A decision's key, and what a search filters by."""

    key: int
    status: str
    protocol: str | None
    decided_at: str | None


class Found(NamedTuple):
    state: StateRow
    decided_at: str
    synthesis: Sequence[str]


class Ranks(Protocol):
    """What ranking needs to know of some decisions, each under a key."""

    def size(self) -> int: ...

    def count(self, field: str, term: str) -> int:
        """How many hold the term in this field."""

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> Iterable[tuple[int, float]]:
        """Each match's key, and BM25's factor for frequency and length, between 0 and 1."""


class WordIndex(Ranks, Protocol):
    def locate(self, key: int, field: str, term: str) -> tuple[str, str]:
        """The source of the first text that matches, and the stored word that does."""


class SearchIndex(WordIndex, Protocol):
    """The concluded debates, each under a key that is higher for a later conclusion."""

    def version(self) -> int:
        """Changes whenever the log does."""

    def listings(self, ids: Collection[str]) -> Mapping[str, Listing | None]:
        """For each id or UUID that is a debate's: its listing, or None if it never concluded."""

    def found(self, key: int) -> Found: ...

    def is_sound(self) -> bool:
        """Whether the index holds just what the stored rows say."""
