"""What reports need from the store. Rows arrive one by one, and both ends of a span are in it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

from moothall.application.ports.rows import EntryRow, StateRow
from moothall.application.timestamps import Span


class Verdict(NamedTuple):
    stream: str
    deleted: bool
    status: str
    """The debate's as it is now, even if it is deleted."""
    doc: str


class ReportRows(Protocol):
    def decisions(self, span: Span) -> Iterator[tuple[StateRow, str]]:
        """Each debate concluded in the span and its decision's document, oldest first."""

    def verdicts(self, span: Span) -> Iterator[Verdict]:
        """The same debates by stream, which needs no sorting."""

    def ballots(self, span: Span) -> Iterator[EntryRow]:
        """All the ballots of those debates, in that order."""

    def timeline(self, kinds: Collection[str], span: Span) -> Iterator[tuple[StateRow, EntryRow]]:
        """These entries of every debate, oldest first, less those that a fork copied."""

    def entries(
        self, kinds: Collection[str], span: Span = (None, None), stream: str | None = None
    ) -> Iterator[EntryRow]:
        """Debate by debate, each in its own order."""

    def event(self, stream: str, seq: int) -> bytes:
        """Its stored bytes. Raises LookupError if there is no such event."""
