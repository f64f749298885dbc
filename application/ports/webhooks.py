"""What webhooks need: a table of deliveries, and a way to send one."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from moothall.domain.events.webhook import NoticeType
from moothall.domain.webhooks.attempts import DeliveryFault, DeliveryState, Reply


class DeliveryRow(NamedTuple):
    id: str
    position: int
    type: NoticeType
    payload: str
    state: DeliveryState
    due_at: str | None
    """Set only while it is pending."""
    attempts: int = 0
    attempted_at: str | None = None
    http_status: int | None = None
    fault: DeliveryFault | None = None


class DeliveryRows(Protocol):
    """Those of one webhook. Reading one that was altered raises Damaged."""

    def add(self, rows: Sequence[DeliveryRow]) -> None:
        """One whose position has a row already is left out."""

    def first_due(self, now: str) -> DeliveryRow | None:
        """The pending one that has been due the longest."""

    def latest(
        self, limit: int, state: DeliveryState | None = None, before: int | None = None
    ) -> list[DeliveryRow]:
        """By position, the highest first."""

    def count(self, state: DeliveryState) -> int: ...

    def replace(self, old: DeliveryRow, new: DeliveryRow) -> None:
        """Does nothing if the row was made due again, or deleted, since `old` was read."""

    def make_due(self, now: str, states: Collection[DeliveryState], only: str | None) -> int:
        """Start afresh those in these states, or `only` that one of them. Returns how many."""

    def keep_latest(self, state: DeliveryState, count: int) -> None: ...

    def delete(self, position: int) -> None: ...

    def clear(self) -> None: ...


class Sender(Protocol):
    async def post(self, url: str, headers: Mapping[str, str], payload: str) -> Reply:
        """One request, within a time limit. A receiver's failure is a reply, not an error."""
