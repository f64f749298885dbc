"""Each report as a table that fits a screen. CSV and JSON carry every column, uncut."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Any

from pydantic import BaseModel

from moothall.adapters.formats.evaluation_tables import accuracy_words
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.oversight_phrases import SIGN_OFF_IN_A_ROW
from moothall.adapters.formats.phrases import clock, counted
from moothall.application.messages import reports as messages
from moothall.domain.events.fields import Origin
from moothall.domain.texts import shorten


class Report(StrEnum):
    DECISIONS = "decisions"
    INTERVENTIONS = "interventions"
    USAGE = "usage"
    AGREEMENT = "agreement"
    TRACK_RECORD = "track-record"


@dataclass(frozen=True)
class Layout:
    query: Callable[..., messages.ReportLines[Any]]
    line: type[BaseModel]
    cells: Callable[[Any], Sequence[str]]
    words: Sequence[str]
    """The headings of the columns of text, which come before those of `figures`."""
    figures: Sequence[str] = ()
    legend: str = ""
    cut: Sequence[str] = ()
    """The columns that a narrow terminal may shorten."""
    spare: Sequence[str] = ()
    """Those that it may leave out, the first one first."""


def _marked(name: str, marks: Sequence[str]) -> str:
    return f"{name} ({', '.join(marks)})" if marks else name


def speaker_name(row: messages.UsageLine | messages.AgreementLine) -> str:
    claim = [row.origin, "claimed"] if row.model else [row.origin]
    return _marked(row.model or "none named", [] if row.origin is Origin.RUNNER else claim)


def _figure(value: float | None, form: str = ",", *, partial: int = 0) -> str:
    return "?" if value is None else f"{value:{form}}{'+' if partial else ''}"


def _decision(row: messages.DecisionLine) -> Sequence[str]:
    outcome = shorten(outcome_label(row) or ("no outcome" if row.ballots else "no vote"), 30)
    outcome += ", withdrawn" if "withdrawn" in row.marks else ""
    if row.sign_off and not {"withdrawn", "superseded"}.intersection(row.marks):
        outcome += f", {SIGN_OFF_IN_A_ROW[row.sign_off]}"
    marks = [f"forked from {row.forked_from}" if mark == "forked" else mark for mark in row.marks]
    agree = "" if row.confidence is None else f"{row.confidence:.0%}"
    debate, topic = _marked(row.id, marks), shorten(row.topic, 80)
    return row.decided_at[:10], debate, topic, outcome, agree


def _intervention(row: messages.InterventionLine) -> Sequence[str]:
    reason = _marked(shorten(row.reason, 160), [row.detail] if row.detail else [])
    return clock(row.at), _marked(row.id, row.marks), row.kind, row.actor, reason


def _usage(row: messages.UsageLine, name: str | None = None) -> Sequence[str]:
    tokens = (row.input_tokens, row.output_tokens)
    total = f", {row.claimed_total_tokens:,} tokens in all" if row.claimed_total_tokens else ""
    cost = _figure(row.cost, ",.4f", partial=row.calls_without_cost)
    return (
        (name or speaker_name(row)) + total,
        *map(_figure, (row.calls, row.failures)),
        *(_figure(count, partial=row.calls_without_usage) for count in tokens),
        f"{cost} {row.currency}" if row.currency else cost,
        *map(_figure, (row.mean_latency_ms, row.max_latency_ms)),
    )


def _grouped_usage(row: messages.GroupedUsageLine) -> Sequence[str]:
    marks = [*row.marks] if row.origin is Origin.RUNNER else [row.origin, "claimed"]
    return _usage(row, _marked(row.group or "(no tag)", marks))


def _track_record(row: messages.TrackRecordLine) -> Sequence[str]:
    dissent = f"{row.dissented_rightly:,} of {row.dissented:,}" if row.dissented else ""
    right = f"{row.right:,} of {row.of:,}"
    return row.by, _marked(row.name, row.marks), right, *accuracy_words(row), dissent


def blind_votes_line(votes: messages.BlindVotes) -> str | None:
    if not votes.debates:
        return None
    return (
        f"Debating changed the blind vote's result in {votes.debates - votes.kept:,} of "
        f"{counted(votes.debates, 'debate')}: another choice won in {votes.changed:,}, a tie was "
        f"settled in {votes.settled:,}, and no choice won in {votes.unsettled:,}."
    )


def _agreement(row: messages.AgreementLine) -> Sequence[str]:
    counts = map(_figure, (row.ballots, row.withdrawn))
    dissent = f"{row.dissented:,} of {row.agreed + row.dissented:,}"
    return row.seat, speaker_name(row), *counts, dissent, f"{row.changed:,} of {row.revoted:,}"


LAYOUTS = {
    Report.DECISIONS: Layout(
        messages.ReportDecisions,
        messages.DecisionLine,
        _decision,
        ("date (UTC)", "debate", "topic", "outcome"),
        ("agree",),
        cut=("topic", "outcome"),
        spare=("agree", "date (UTC)"),
    ),
    Report.INTERVENTIONS: Layout(
        messages.ReportInterventions,
        messages.InterventionLine,
        _intervention,
        ("time (UTC)", "debate", "kind", "actor", "reason"),
        cut=("actor", "reason"),
        spare=("time (UTC)", "actor"),
    ),
    Report.USAGE: Layout(
        messages.ReportUsage,
        messages.UsageLine,
        _usage,
        ("model",),
        ("calls", "failed", "tokens in", "tokens out", "cost", "mean ms", "max ms"),
        "? is unknown; + is a sum that leaves out calls whose figure is unknown.",
        spare=("max ms", "mean ms", "failed", "calls"),
    ),
    Report.AGREEMENT: Layout(
        messages.ReportAgreement,
        messages.AgreementLine,
        _agreement,
        ("seat", "model"),
        ("ballots", "withdrawn", "dissented", "changed"),
        "Dissent is of ballots that met an outcome; change, of those that followed an earlier one.",
        cut=("seat", "model"),
        spare=("withdrawn",),
    ),
    Report.TRACK_RECORD: Layout(
        messages.ReportTrackRecord,
        messages.TrackRecordLine,
        _track_record,
        ("by", "name"),
        ("right", "share", "95% interval", "dissent was right"),
        "Of decisions judged in hindsight. A ballot was right if it backed a right decision, or "
        "dissented from a wrong one.",
        cut=("name",),
        spare=("95% interval",),
    ),
}


def usage_layout(by: messages.Grouping) -> Layout:
    usage = LAYOUTS[Report.USAGE]
    query = partial(messages.ReportUsageBy, by=by)
    return replace(
        usage, query=query, line=messages.GroupedUsageLine, cells=_grouped_usage, words=(by,)
    )
