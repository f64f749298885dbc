"""The read models, row by row, for reports. The database does any sorting."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, and_, case, func, or_, select, true

from moothall.adapters.store.backend import Backend
from moothall.adapters.store.tables import decisions, entries, events, states
from moothall.application.ports.reports import Verdict
from moothall.application.ports.rows import DELETED, EntryRow, StateRow
from moothall.application.timestamps import Span
from moothall.domain.events import BallotCast, DebateForked

_STATE = len(StateRow._fields)


class SqlReportRows:
    def __init__(self, connection: Connection, backend: Backend) -> None:
        self._connection = connection
        self._backend = backend

    def decisions(self, span: Span) -> Iterator[tuple[StateRow, str]]:
        at = self._field(decisions, "decided_at")
        query = select(states, decisions.c.doc).where(states.c.stream == decisions.c.stream)
        for row in self._rows(
            query.where(_within(at, span)).order_by(at.nulls_first(), states.c.stream)
        ):
            yield StateRow._make(row[:_STATE]), row[_STATE]

    def verdicts(self, span: Span) -> Iterator[Verdict]:
        deleted = states.c.status == DELETED
        status = case((deleted, self._field(states, "status")), else_=states.c.status)
        query = self._concluded(span).add_columns(deleted, status, decisions.c.doc)
        return map(Verdict._make, self._rows(query.order_by(decisions.c.stream)))

    def ballots(self, span: Span) -> Iterator[EntryRow]:
        of = entries.c
        wanted = of.kind == BallotCast.type, of.stream.in_(self._concluded(span))
        query = select(entries).where(*wanted).order_by(of.stream, of.seq)
        return map(EntryRow._make, self._rows(query))

    def timeline(self, kinds: Collection[str], span: Span) -> Iterator[tuple[StateRow, EntryRow]]:
        at = self._field(entries, "at")
        # Grouped, so that it is read once and not again for every entry.
        forks = (
            select(entries.c.stream, func.max(entries.c.seq).label("seq"))
            .where(entries.c.kind == DebateForked.type)
            .group_by(entries.c.stream)
            .subquery()
        )
        own = entries.c.seq > func.coalesce(forks.c.seq, 0)
        query = (
            select(states, entries)
            .join_from(entries, states, states.c.stream == entries.c.stream)
            .outerjoin(forks, forks.c.stream == entries.c.stream)
            .where(entries.c.kind.in_(kinds), own, _within(at, span))
        )
        for row in self._rows(query.order_by(at.nulls_first(), entries.c.stream, entries.c.seq)):
            yield StateRow._make(row[:_STATE]), EntryRow._make(row[_STATE:])

    def entries(
        self, kinds: Collection[str], span: Span = (None, None), stream: str | None = None
    ) -> Iterator[EntryRow]:
        of, at = entries.c, self._field(entries, "at")
        query = select(entries).where(of.kind.in_(kinds), _within(at, span))
        if stream:
            query = query.where(of.stream == stream)
        return map(EntryRow._make, self._rows(query.order_by(of.stream, of.seq)))

    def event(self, stream: str, seq: int) -> bytes:
        place = (events.c.originator_id == stream, events.c.originator_version == seq)
        stored: bytes = self._connection.scalars(select(events.c.state).where(*place)).all()[0]
        return stored

    def _concluded(self, span: Span) -> Select[Any]:
        in_span = _within(self._field(decisions, "decided_at"), span)
        return select(decisions.c.stream).where(states.c.stream == decisions.c.stream, in_span)

    def _rows(self, query: Any) -> Iterator[Any]:
        return self._backend.scan(self._connection, query)

    def _field(self, table: Table, name: str) -> ColumnElement[Any]:
        return self._backend.json_field(table.c.doc, name)


def _within(at: ColumnElement[Any], span: Span) -> ColumnElement[bool]:
    """A damaged row has no time. It is let through, to be refused rather than go unnoticed."""
    since, until = span
    if not (since or until):
        return true()
    inside = and_(at >= since if since else true(), at <= until if until else true())
    return or_(inside, at.is_(None))
