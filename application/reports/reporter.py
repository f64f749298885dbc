"""The four reports. Each reads one snapshot, row by row, so memory does not grow with the log."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import TypeVar

from moothall.application.messages import reports as messages
from moothall.application.messages.reports import PageOfPeriod, Period
from moothall.application.ports.rows import DELETED
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.loading import from_read_models, unknown_debate
from moothall.application.reports import interventions, trends, usage
from moothall.application.reports.agreement import agreement_lines
from moothall.application.reports.decisions import decision_line

Line = TypeVar("Line")
Lines = Generator[Line, None, None]
"""Holds a snapshot until it is used up or closed."""


class Reporter:
    def __init__(self, store: Store) -> None:
        self._store = store

    def decisions(self, period: Period, skip: int = 0) -> Lines[messages.DecisionLine]:
        with self._reading() as snapshot:
            rows = snapshot.reports.decisions(period.span)
            for found in islice((row for row in rows if row[0].status != DELETED), skip, None):
                yield decision_line(snapshot, *found)

    def interventions(self, period: Period, skip: int = 0) -> Lines[messages.InterventionLine]:
        with self._reading() as snapshot:
            rows = snapshot.reports.timeline(list(interventions.KINDS), period.span)
            wanted = (found for found in rows if interventions.is_intervention(found[1]))
            for found in islice(wanted, skip, None):
                yield interventions.intervention_line(snapshot, *found)

    def usage(self, period: Period) -> Lines[messages.UsageLine]:
        with self._reading() as snapshot:
            lines = usage.usage_lines(snapshot.reports.entries(usage.KINDS, period.span))
        yield from lines

    def agreement(self, period: Period) -> Lines[messages.AgreementLine]:
        with self._reading() as snapshot:
            lines = agreement_lines(snapshot.reports, period.span)
        yield from lines

    def decisions_by_day(self, period: Period) -> Counter[trends.Occasion]:
        with self._reading() as snapshot:
            return trends.decisions_by_day(snapshot.reports, period.span)

    def interventions_by_day(self, period: Period) -> Counter[trends.Occasion]:
        with self._reading() as snapshot:
            return trends.interventions_by_day(snapshot.reports, period.span)

    def interventions_in(self, debate_id: str) -> list[messages.InterventionLine]:
        with self._reading() as snapshot:
            stream = snapshot.find(debate_id)
            state, entries, _ = snapshot.read_models(stream or debate_id)
            if state is None:
                raise unknown_debate(debate_id)
            rows = (row for row in entries if row.kind in interventions.KINDS)
            return list(interventions.interventions_in(snapshot, state, rows))

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        with self._store.reading() as snapshot, from_read_models():
            yield snapshot


def page(
    report: Callable[[Period, int], Lines[Line]], query: PageOfPeriod
) -> tuple[list[Line], str | None]:
    """Some rows, and the next page's token. New rows join at the end, so it is just a count."""
    start = int(query.page_token or 0)
    with closing(report(query, start)) as lines:
        rows = list(islice(lines, query.limit + 1))
    return rows[: query.limit], str(start + query.limit) if len(rows) > query.limit else None
