"""Dissent and changed votes by seat and model, over the ballots that were counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pydantic_core import from_json

from moothall.application.ports import EntryRow
from moothall.application.projection import Doc
from moothall.application.reports.messages import AgreementLine
from moothall.application.reports.ports import ReportRows, Span
from moothall.application.reports.sources import Speaker, outcome_of, speaker_marks, speaker_of
from moothall.domain.agreement import stance
from moothall.domain.events import BallotCast
from moothall.domain.lifecycle import Status

_COUNTS = ("ballots", "agreed", "dissented", "undecided", "revoted", "changed", "withdrawn")


def agreement_lines(rows: ReportRows, span: Span) -> list[AgreementLine]:
    totals: defaultdict[tuple[str, Speaker], Counter[str]] = defaultdict(Counter)
    for state, doc in rows.decisions(span):
        decision = from_json(doc)
        if not decision["vote"]:
            continue
        ballots = rows.entries([BallotCast.type], stream=state.stream)
        for speaker, first, final in _counted(ballots, dict(decision["vote"]["votes"])):
            counts = totals[final["seat"], speaker]
            counts.update(["ballots", stance(final["vote"], outcome_of(decision))])
            counts["revoted"] += first is not final
            counts["changed"] += first["vote"] != final["vote"]
            counts["withdrawn"] += from_json(state.doc)["status"] == Status.FORCE_CLOSED
    return [_line(*key, totals[key]) for key in sorted(totals)]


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
