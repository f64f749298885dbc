"""The tables of Court Table's ids and discussions, on the caller's own connection."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from moothall.adapters.store.statements import delete_a_batch
from moothall.adapters.store.tables import discussions, numbers
from moothall.application.ports.court_table import Kind, Serial

_HIGHEST = 2**63 - 1


class NumberRows:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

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

    def add(self, serials: Sequence[Serial]) -> None:
        if serials:
            self._connection.execute(numbers.insert(), [serial._asdict() for serial in serials])

    def clear(self) -> bool:
        return delete_a_batch(self._connection, numbers)

    def _serials(self, query: Any) -> list[Serial]:
        return list(map(Serial._make, self._connection.execute(query)))


class DiscussionRows:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def all(self) -> dict[str, str]:
        return dict(self._connection.execute(select(discussions)).tuples().all())

    def of(self, streams: Collection[str]) -> dict[str, str]:
        query = select(discussions).where(discussions.c.stream.in_(streams))
        return dict(self._connection.execute(query).tuples().all())

    def holding(self, streams: Collection[str]) -> set[str]:
        stream = discussions.c.stream
        return set(self._connection.scalars(select(stream).where(stream.in_(streams))))

    def put(self, stream: str, doc: str) -> None:
        self._connection.execute(discussions.delete().where(discussions.c.stream == stream))
        self._connection.execute(discussions.insert(), {"stream": stream, "doc": doc})

    def clear(self) -> bool:
        return delete_a_batch(self._connection, discussions)
