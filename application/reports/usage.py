"""Calls, tokens, cost, latency and failures by model. Unknown is never added in as zero."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pydantic_core import from_json

from moothall.application.messages.reports import UsageLine
from moothall.application.ports.rows import EntryRow
from moothall.application.read_models.projection import Doc
from moothall.application.reports.row_helpers import Speaker, speaker_marks, speaker_of
from moothall.domain.events import AttemptFailed, BallotCast, TurnRecorded
from moothall.domain.events.fields import Origin

KINDS = (TurnRecorded.type, BallotCast.type, AttemptFailed.type)


@dataclass
class _Meter:
    calls: int = 0
    without_usage: int = 0
    slowest: int | None = None
    faults: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    sums: Doc = field(default_factory=dict)

    def add(self, entry: Doc) -> None:
        usage, latency = entry["usage"] or {}, entry["latency_ms"]
        self.calls += 1
        self.without_usage += None in (usage.get("input_tokens"), usage.get("output_tokens"))
        if "kind" in entry:
            self.faults[entry["kind"]] += 1
        if latency is not None:
            self.slowest = max(self.slowest or 0, latency)
        for name, amount in {**usage, "cost": entry["cost"], "latency": latency}.items():
            if amount is not None:
                self.known[name] += 1
                self.sums[name] = self.sums.get(name, 0) + amount

    def line(self, model: str, origin: Origin) -> UsageLine:
        sums, timed = self.sums, self.known["latency"]
        return UsageLine(
            model=model or None,
            origin=origin,
            calls=self.calls,
            # Nobody submits the calls that failed.
            failures=self.faults.total() if origin is Origin.RUNNER else None,
            faults=dict(sorted(self.faults.items())),
            input_tokens=sums.get("input_tokens"),
            output_tokens=sums.get("output_tokens"),
            claimed_total_tokens=sums.get("total_tokens"),
            calls_without_usage=self.without_usage,
            cost=round(sums["cost"], 10) if "cost" in sums else None,
            calls_without_cost=self.calls - self.known["cost"],
            mean_latency_ms=round(sums["latency"] / timed) if timed else None,
            max_latency_ms=self.slowest,
            marks=speaker_marks(model, origin),
        )


def usage_lines(rows: Iterable[EntryRow]) -> list[UsageLine]:
    """What the runner measured comes first, and then the claims."""
    meters: defaultdict[Speaker, _Meter] = defaultdict(_Meter)
    for entry in _replies(rows):
        if (speaker := speaker_of(entry)) and (entry["model"] or entry["usage"]):
            meters[speaker].add(entry)
    order = sorted(meters, key=lambda speaker: (speaker[1] is not Origin.RUNNER, speaker))
    return [meters[speaker].line(*speaker) for speaker in order]


def _replies(rows: Iterable[EntryRow]) -> Iterator[Doc]:
    """A ballot read out of the turn just before it is the same reply, not another."""
    last_turn = None
    for row in rows:
        entry = from_json(row.doc)
        step = (row.stream, entry["seat"], entry["position"], entry["round"])
        if row.kind == TurnRecorded.type:
            last_turn = (step, row.seq)
        if row.kind != BallotCast.type or last_turn != (step, row.seq - 1):
            yield entry
