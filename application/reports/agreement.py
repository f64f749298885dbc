"""Dissent and changed votes by seat and model, over the ballots that were counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from pydantic_core import from_json

from moothall.application.messages.reports import AgreementLine
from moothall.application.ports.reports import ReportRows, Verdict
from moothall.application.ports.rows import EntryRow
from moothall.application.read_models.projection import Doc
from moothall.application.reports.row_helpers import Speaker, outcome_of, speaker_marks, speaker_of
from moothall.application.timestamps import Span
from moothall.domain.lifecycle import Status
from moothall.domain.voting.dissent import stance

_COUNTS = ("ballots", "agreed", "dissented", "undecided", "revoted", "changed", "withdrawn")


def agreement_lines(rows: ReportRows, span: Span) -> list[AgreementLine]:
    totals: defaultdict[tuple[str, Speaker], Counter[str]] = defaultdict(Counter)
    for verdict, ballots in _with_ballots(rows, span):
        decision = from_json(verdict.doc)
        if not decision["vote"]:
            continue
        outcome = outcome_of(decision)
        for speaker, first, final in _counted(ballots, dict(decision["vote"]["votes"])):
            counts = totals[final["seat"], speaker]
            counts["ballots"] += 1
            counts[stance(final["vote"], outcome)] += 1
            counts["revoted"] += first is not final
            counts["changed"] += first["vote"] != final["vote"]
            counts["withdrawn"] += verdict.status == Status.FORCE_CLOSED
    return [_line(*key, totals[key]) for key in sorted(totals)]


def _with_ballots(rows: ReportRows, span: Span) -> Iterator[tuple[Verdict, Iterable[EntryRow]]]:
    """Two scans in step: a query for each debate would take several times as long."""
    groups = groupby(rows.ballots(span), attrgetter("stream"))
    group = next(groups, None)
    for verdict in rows.verdicts(span):
        if group and group[0] == verdict.stream:
            yield verdict, group[1]
            group = next(groups, None)
        else:
            yield verdict, ()


def _counted(ballots: Iterable[EntryRow], votes: Doc) -> Iterator[tuple[Speaker, Doc, Doc]]:
    """Each counted ballot after its speaker's first: a new model has not changed its mind."""
    first: dict[tuple[str, Speaker | None], Doc] = {}
    last: dict[str, Doc] = {}
    for row in ballots:
        ballot = from_json(row.doc)
        first.setdefault((ballot["seat"], speaker_of(ballot)), ballot)
        last[ballot["seat"]] = ballot
    for seat in votes:
        if speaker := speaker_of(last[seat]):
            yield speaker, first[seat, speaker], last[seat]


def _line(seat: str, speaker: Speaker, counts: Counter[str]) -> AgreementLine:
    (model, origin), judged = speaker, counts["agreed"] + counts["dissented"]
    return AgreementLine(
        seat=seat,
        model=model or None,
        origin=origin,
        **{name: counts[name] for name in _COUNTS},
        dissent_rate=round(counts["dissented"] / judged, 4) if judged else None,
        marks=speaker_marks(model, origin),
    )
