"""One webhook's rows in the table of deliveries, on the caller's own connection."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from moothall.adapters.store.tables import deliveries
from moothall.application.ports.webhooks import DeliveryRow
from moothall.domain.errors import Damaged
from moothall.domain.events.envelope import digest
from moothall.domain.webhooks.attempts import DeliveryState

_of = deliveries.c
_ROWS = select(_of.webhook, *(_of[name] for name in DeliveryRow._fields), _of.checksum)


class SqlDeliveryRows:
    """These rows do not follow from the log, so each carries its own check against damage."""

    def __init__(self, connection: Connection, webhook: str) -> None:
        self._connection = connection
        self._webhook = webhook
        self._own = _of.webhook == webhook

    def add(self, rows: Sequence[DeliveryRow]) -> None:
        if not rows:
            return
        later = _of.position >= min(row.position for row in rows)
        known = set(self._connection.scalars(select(_of.position).where(self._own, later)))
        if new := [self._values(row) for row in rows if row.position not in known]:
            self._connection.execute(deliveries.insert().values(webhook=self._webhook), new)

    def first_due(self, now: str) -> DeliveryRow | None:
        due = [_of.state == "pending", _of.due_at <= now]
        return next(iter(self._select(due, [_of.due_at, _of.position], 1)), None)

    def latest(
        self, limit: int, state: DeliveryState | None = None, before: int | None = None
    ) -> list[DeliveryRow]:
        which = [_of.state == state] if state else []
        which += [] if before is None else [_of.position < before]
        return self._select(which, [_of.position.desc()], limit)

    def count(self, state: DeliveryState) -> int:
        query = select(func.count()).where(self._own, _of.state == state)
        return self._connection.scalar(query) or 0

    def replace(self, old: DeliveryRow, new: DeliveryRow) -> None:
        same = (self._own, _of.position == old.position, _of.due_at == old.due_at)
        self._connection.execute(deliveries.update().where(*same), self._values(new))

    def make_due(self, now: str, states: Collection[DeliveryState], only: str | None) -> int:
        found = self._select([_of.state.in_(states), *([_of.id == only] if only else [])])
        due = [row._replace(state="pending", due_at=now, attempts=0) for row in found]
        if due:
            change = deliveries.update().where(self._own, _of.position == bindparam("of"))
            self._connection.execute(change, [self._values(r) | {"of": r.position} for r in due])
        return len(due)

    def keep_latest(self, state: DeliveryState, count: int) -> None:
        which = (self._own, _of.state == state)
        newest_first = select(_of.position).where(*which).order_by(_of.position.desc())
        if (cut := self._connection.scalar(newest_first.offset(count).limit(1))) is not None:
            self._connection.execute(deliveries.delete().where(*which, _of.position <= cut))

    def delete(self, position: int) -> None:
        self._connection.execute(deliveries.delete().where(self._own, _of.position == position))

    def clear(self) -> None:
        self._connection.execute(deliveries.delete().where(self._own))

    def _values(self, row: DeliveryRow) -> dict[str, object]:
        return row._asdict() | {"checksum": _checksum(self._webhook, *row)}

    def _select(
        self,
        which: Sequence[ColumnElement[bool]],
        order: Sequence[ColumnElement[Any]] = (),
        limit: int | None = None,
    ) -> list[DeliveryRow]:
        query = _ROWS.where(self._own, *which).order_by(*order).limit(limit)
        rows = self._connection.execute(query).all()
        if not all(map(_is_sound, rows)):
            raise Damaged("A webhook's delivery was altered; run `moothall rebuild`.")
        return [DeliveryRow._make(row[1:-1]) for row in rows]


def altered_deliveries(connection: Connection) -> list[tuple[str, int]]:
    return [(row.webhook, row.position) for row in connection.execute(_ROWS) if not _is_sound(row)]


def _is_sound(row: Row[Any]) -> bool:
    return bool(row.checksum == _checksum(*row[:-1]))


def _checksum(*fields: object) -> str:
    return digest("\n".join(map(str, fields)).encode())
