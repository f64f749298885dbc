"""What serial numbers need from the store."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

Kind = Literal["agent", "debate", "turn"]


class Serial(NamedTuple):
    """A number, and the event that earned it."""

    kind: Kind
    number: int
    stream: str
    seq: int


class Numbers(Protocol):
    def position(self) -> int:
        """How far the log has been numbered; 0 at first."""

    def count(self) -> int: ...

    def last(self, kind: Kind) -> int:
        """0 if there is none."""

    def find(self, kind: Kind, number: int) -> Serial | None: ...

    def between(self, kind: Kind, first: int, last: int) -> list[Serial]:
        """In order, with both ends."""

    def of_stream(self, stream: str, after: int = 0, limit: int | None = None) -> list[Serial]:
        """Those of the events after this `seq`, in order. A stream's first is its own."""

    def extend(self, serials: Sequence[Serial], position: int) -> None: ...

    def clear(self) -> None: ...
