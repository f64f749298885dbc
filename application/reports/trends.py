"""How many rows the two long reports have, by day and kind. No text is read for it."""

from collections import Counter
from typing import NamedTuple

from pydantic_core import from_json

from moothall.application.messages.reports import Period
from moothall.application.ports.reports import ReportRows
from moothall.application.reports.interventions import KINDS, is_intervention
from moothall.application.timestamps import Span


class Occasion(NamedTuple):
    day: str
    kind: str


def decisions_by_day(rows: ReportRows, span: Span) -> Counter[Occasion]:
    """The kind is the outcome, or `option`, `stalemate` or `synthesis`."""
    counts: Counter[Occasion] = Counter()
    for verdict in rows.verdicts(span):
        if not verdict.deleted:
            decision = from_json(verdict.doc)
            kind = _ending(decision["outcome"], decision["status"])
            counts[Occasion(decision["decided_at"][:10], kind)] += 1
    return counts


def interventions_by_day(rows: ReportRows, span: Span) -> Counter[Occasion]:
    found = (row for _, row in rows.timeline(list(KINDS), span) if is_intervention(row))
    return Counter(Occasion(from_json(row.doc)["at"][:10], KINDS[row.kind]) for row in found)


def from_row(counts: Counter[Occasion], period: Period, row: int) -> tuple[Period, int]:
    """A period and a skip that reach this row without sorting the days before its own."""
    days = sorted(occasion.day for occasion in counts.elements())
    since = Period(since=days[row]).since if days[row] != days[0] else period.since
    return Period(since=since, until=period.until), row - days.index(days[row])


def _ending(outcome: str | int | None, status: str) -> str:
    if outcome is None:
        return "stalemate" if status == "stalemate" else "synthesis"
    return "option" if isinstance(outcome, int) else outcome
