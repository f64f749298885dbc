"""One report's facts and daily totals, on a connection that is already inside a transaction."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, literal_column, select

from moothall.adapters.store.backend import Backend
from moothall.adapters.store.statements import Prepared, delete_a_batch, insert_into, streams_within
from moothall.adapters.store.tables import report_facts, report_totals, states
from moothall.application.ports.reports import DayTotal, Fact
from moothall.application.ports.rows import UNLISTED, Within
from moothall.application.timestamps import Span
from moothall.domain.lifecycle import Status

_fact, _total = report_facts.c, report_totals.c
_FACTS = select(*(_fact[name] for name in Fact._fields))
_DAY = func.substr(_fact.at, literal_column("1"), literal_column("10"))
_LISTED = _fact.stream.not_in(select(states.c.stream).where(states.c.status.in_(UNLISTED)))
_STOPPED = select(states.c.stream).where(states.c.status == Status.FORCE_CLOSED.value)
_ENDING = case((_fact.stream.in_(_STOPPED), "withdrawn"), else_=_fact.kind)
_INSERT_FACT, _INSERT_TOTAL = insert_into(report_facts), insert_into(report_totals)
_DELETE_TOTAL = Prepared(
    report_totals.delete().where(*(key == bindparam(key.name) for key in report_totals.primary_key))
)


class SqlReportRows:
    def __init__(
        self, connection: Connection, backend: Backend, report: str, workspaces: Within
    ) -> None:
        self._workspaces = workspaces
        self._connection = connection
        self._backend = backend
        self._report = report

    def facts(self, span: Span, *, skip: int = 0, unlisted: bool = True) -> Iterator[Fact]:
        query = _FACTS.where(*self._within(span, unlisted))
        in_order = query.order_by(_fact.at, _fact.stream, _fact.seq, _fact.kind).offset(skip)
        return map(Fact._make, self._backend.scan(self._connection, in_order))

    def count_by_day(self, span: Span, *, as_decisions: bool = False) -> dict[tuple[str, str], int]:
        named = _ENDING if as_decisions else _fact.kind
        query = select(_DAY, named, func.count()).where(*self._within(span, not as_decisions))
        rows = self._connection.execute(query.group_by(literal_column("1"), literal_column("2")))
        return {(day, kind): count for day, kind, count in rows}

    def facts_between(self, first: int, last: int) -> list[Fact]:
        query = _FACTS.where(_fact.report == self._report, _fact.position.between(first, last))
        return list(map(Fact._make, self._connection.execute(query)))

    def size(self) -> int:
        return (
            self._connection.scalar(select(func.count()).where(_fact.report == self._report)) or 0
        )

    def totals(self, days: Span) -> list[DayTotal]:
        query = select(_total.day, _total.kind, _total.doc).where(_total.report == self._report)
        rows = self._connection.execute(
            query.where(*_between(_total.day, days)).order_by(_total.day)
        )
        return list(map(DayTotal._make, rows))

    def add(self, facts: Sequence[Fact], totals: Sequence[DayTotal]) -> None:
        own = {"report": self._report}
        _INSERT_FACT.run_each(self._connection, [fact._asdict() | own for fact in facts])
        for statement in (_DELETE_TOTAL, _INSERT_TOTAL):
            statement.run_each(self._connection, [total._asdict() | own for total in totals])

    def clear(self) -> bool:
        return any(
            delete_a_batch(self._connection, table, table.c.report == self._report)
            for table in (report_facts, report_totals)
        )

    def _within(self, span: Span, unlisted: bool) -> list[ColumnElement[bool]]:
        own = [_fact.report == self._report, *_between(_fact.at, span)]
        own += streams_within(_fact.stream, self._workspaces)
        return own if unlisted else [*own, _LISTED]


def _between(column: ColumnElement[str], span: Span) -> list[ColumnElement[bool]]:
    first, last = span
    return [*([column >= first] if first else []), *([column <= last] if last else [])]
