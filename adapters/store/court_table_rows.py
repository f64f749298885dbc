"""The tables of serial numbers, on a connection that is already inside a transaction."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from moothall.adapters.store.tables import numbered_to, numbers
from moothall.application.ports.court_table_ids import Kind, Serial

_HIGHEST = 2**63 - 1


class NumberRows:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def position(self) -> int:
        return self._connection.scalar(select(numbered_to.c.position)) or 0

    def count(self) -> int:
        return self._connection.scalar(select(func.count()).select_from(numbers)) or 0

    def last(self, kind: Kind) -> int:
        query = select(func.max(numbers.c.number)).where(numbers.c.kind == kind)
        return self._connection.scalar(query) or 0

    def find(self, kind: Kind, number: int) -> Serial | None:
        return next(iter(self.between(kind, number, number)), None)

    def between(self, kind: Kind, first: int, last: int) -> list[Serial]:
        if not 0 < first <= last <= _HIGHEST:
            return []
        query = select(numbers).where(numbers.c.kind == kind, numbers.c.number.between(first, last))
        return self._serials(query.order_by(numbers.c.number))

    def of_stream(self, stream: str, after: int = 0, limit: int | None = None) -> list[Serial]:
        query = select(numbers).where(numbers.c.stream == stream, numbers.c.seq > after)
        return self._serials(query.order_by(numbers.c.seq).limit(limit))

    def extend(self, serials: Sequence[Serial], position: int) -> None:
        if serials:
            self._connection.execute(numbers.insert(), [serial._asdict() for serial in serials])
        self._connection.execute(numbered_to.delete())
        self._connection.execute(numbered_to.insert(), {"position": position})

    def clear(self) -> None:
        self._connection.execute(numbers.delete())
        self._connection.execute(numbered_to.delete())

    def _serials(self, query: Any) -> list[Serial]:
        return list(map(Serial._make, self._connection.execute(query)))
