"""What Court Table's ids and list of discussions need from the store."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Protocol

Kind = Literal["agent", "debate", "turn"]


class Serial(NamedTuple):
    """An integer id, and the event that it was given to."""

    kind: Kind
    number: int
    stream: str
    seq: int


class Numbers(Protocol):
    def count(self) -> int: ...

    def last(self, kind: Kind) -> int:
        """The highest number of this kind; 0 if there is none."""

    def find(self, kind: Kind, number: int) -> Serial | None: ...

    def between(self, kind: Kind, first: int, last: int) -> list[Serial]:
        """The numbers from the first to the last, inclusive and in order."""

    def of_stream(self, stream: str, after: int = 0, limit: int | None = None) -> list[Serial]:
        """Those of the events after this `seq`, in order. A stream's first is its own."""

    def add(self, serials: Sequence[Serial]) -> None: ...

    def clear(self) -> bool:
        """Delete a batch of rows. True if there may be more."""


class Discussions(Protocol):
    """The document that lists each debate which has a number."""

    def all(self) -> dict[str, str]:
        """Every document, by stream."""

    def of(self, streams: Collection[str]) -> dict[str, str]:
        """The documents of those that have one."""

    def holding(self, streams: Collection[str]) -> set[str]:
        """The streams, among these, that have a document."""

    def put(self, stream: str, doc: str) -> None: ...

    def clear(self) -> bool: ...
