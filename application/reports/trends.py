"""How many rows the two long reports have, by day and kind. No text is read for it."""

from collections import Counter
from typing import NamedTuple

from pydantic_core import from_json

from moothall.application.reports.interventions import KINDS, is_intervention
from moothall.application.reports.ports import ReportRows, Span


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


def _ending(outcome: str | int | None, status: str) -> str:
    if outcome is None:
        return "stalemate" if status == "stalemate" else "synthesis"
    return "option" if isinstance(outcome, int) else outcome
