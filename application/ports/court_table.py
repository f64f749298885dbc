"""What Court Table's ids and list of discussions need from the store."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Protocol

Kind = Literal["agent", "debate", "turn"]


class Serial(NamedTuple):
    """A number, and the event that earned it."""

    kind: Kind
    number: int
    stream: str
    seq: int


class Numbers(Protocol):
    def count(self) -> int: ...

    def last(self, kind: Kind) -> int:
        """0 if there is none."""

    def find(self, kind: Kind, number: int) -> Serial | None: ...

    def between(self, kind: Kind, first: int, last: int) -> list[Serial]:
        """In order, with both ends."""

    def of_stream(self, stream: str, after: int = 0, limit: int | None = None) -> list[Serial]:
        """Those of the events after this `seq`, in order. A stream's first is its own."""

    def add(self, serials: Sequence[Serial]) -> None: ...

    def clear(self) -> bool:
        """Delete a batch of rows. True if there may be more."""


class Discussions(Protocol):
    """The document that lists each debate which has a number."""

    def all(self) -> dict[str, str]:
        """By stream."""

    def holding(self, streams: Collection[str]) -> set[str]:
        """Those of these streams that have one."""

    def put(self, stream: str, doc: str) -> None: ...

    def clear(self) -> bool: ...
