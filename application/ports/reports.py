"""What reports need from the store. Every span includes both its ends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from moothall.application.timestamps import Span


class Fact(NamedTuple):
    """What one event adds to a report. It is never changed."""

    position: int
    """The event's, in the log."""
    kind: str
    """What the report groups it by. One event's facts each have their own."""
    at: str
    stream: str
    seq: int
    doc: str


class DayTotal(NamedTuple):
    day: str
    kind: str
    doc: str


class ReportRows(Protocol):
    """The facts and daily totals of one report."""

    def facts(self, span: Span, *, skip: int = 0, unlisted: bool = True) -> Iterator[Fact]:
        """Oldest first. Without `unlisted`, deleted and evaluated debates are left out."""

    def count_by_day(self, span: Span, *, as_decisions: bool = False) -> dict[tuple[str, str], int]:
        """How many facts there are, by day and kind.

        `as_decisions` leaves unlisted debates out, and counts force-closed ones as `withdrawn`.
        """

    def facts_between(self, first: int, last: int) -> list[Fact]:
        """The facts between two positions in the log, inclusive."""

    def size(self) -> int: ...

    def totals(self, days: Span) -> list[DayTotal]: ...

    def add(self, facts: Sequence[Fact], totals: Sequence[DayTotal]) -> None:
        """A total replaces that of the same day and kind."""

    def clear(self) -> bool:
        """Delete a batch of rows. True if there may be more."""
