"""How decisions turned out in hindsight, by model, seat, protocol and level of agreement."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from moothall.application.messages.reports import Mark, TrackRecordLine
from moothall.application.ports.reports import Fact
from moothall.application.read_models.documents import Document
from moothall.application.reports.projection import Load, Report
from moothall.domain.evaluation.figures import accuracy_of
from moothall.domain.evaluation.statistics import Count
from moothall.domain.events import Event, HindsightRecorded
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Origin
from moothall.domain.rule_sets.registry import count
from moothall.domain.values import Value

_GROUPS = ("all", "protocol", "agreement", "dissenters", "model", "seat")


class Vote(Value):
    seat: str
    model: str | None = None
    dissented: bool


class Judged(Document):
    right: bool
    protocol: str
    confidence: float | None = None
    offline: bool
    votes: tuple[Vote, ...]


class _TrackRecord(Report):
    """A fact is dated by its decision, so that a correction falls in the same period."""

    name, description = "report_track_record", "track record"
    topics = (HindsightRecorded.type,)
    batch = 10

    def facts_of(self, position: int, envelope: Envelope[Event], load: Load) -> Iterator[Fact]:
        event, debate = envelope.event, load(envelope.stream)
        if not (isinstance(event, HindsightRecorded) and debate.conclusion):
            return
        tally = None if debate.protocol.verdict == "none" else count(debate)
        ballots = [b for b in tally.ballots if tally.stance(b) != "undecided"] if tally else []
        votes = [
            Vote(
                seat=ballot.seat,
                model=ballot.model if ballot.origin is Origin.RUNNER else None,  # others only claim
                dissented=tally is not None and ballot in tally.dissenters,
            )
            for ballot in ballots
        ]
        judged = Judged(
            right=event.verdict == "right",
            protocol=debate.protocol.name,
            confidence=tally.confidence if tally else None,
            offline=debate.offline,
            votes=tuple(votes),
        )
        yield Fact(position, "", debate.conclusion.at, debate.stream, envelope.seq, judged.dump())


TRACK_RECORD = _TrackRecord()


@dataclass
class _Record:
    decisions: list[Count] = field(default_factory=list)
    dissents: Counter[bool] = field(default_factory=Counter)
    """By whether the decision was right."""
    marks: set[Mark] = field(default_factory=set)


def track_record_lines(facts: Iterable[Fact]) -> list[TrackRecordLine]:
    """`facts` are in order, so the last of a debate's is the one that stands."""
    records: dict[tuple[str, str], _Record] = defaultdict(_Record)
    for _, (*_, latest) in groupby(facts, key=lambda fact: fact.stream):
        judged = Judged.read(latest.doc)
        for group, rights, votes in _parts(judged):
            record = records[group]
            record.decisions.append(Count(sum(rights), len(rights)))
            record.dissents[judged.right] += sum(vote.dissented for vote in votes)
            record.marks |= {"offline"} if judged.offline else set()
    return [
        TrackRecordLine(
            by=by,
            name=name,
            **accuracy_of(record.decisions),
            dissented=record.dissents.total(),
            dissented_rightly=record.dissents[False],
            marks=sorted(record.marks),
        )
        for (by, name), record in sorted(records.items(), key=lambda pair: _order(*pair[0]))
    ]


def _parts(judged: Judged) -> Iterator[tuple[tuple[str, str], list[bool], list[Vote]]]:
    """Each row that a decision adds to, whether each was right, and the votes behind that."""
    votes = list(judged.votes)
    yield ("all", "decisions"), [judged.right], votes
    yield ("protocol", judged.protocol), [judged.right], votes
    if judged.confidence is not None:
        yield ("agreement", f"{judged.confidence:.0%}"), [judged.right], votes
    if any(vote.dissented for vote in votes):
        yield ("dissenters", "decisions with dissent"), [not judged.right], votes
    speakers: dict[tuple[str, str], list[Vote]] = defaultdict(list)
    for vote in votes:
        speakers["seat", vote.seat].append(vote)
        if vote.model:
            speakers["model", vote.model].append(vote)
    for group, own in speakers.items():
        yield group, [vote.dissented != judged.right for vote in own], own


def _order(by: str, name: str) -> tuple[int, int, str]:
    return _GROUPS.index(by), -int(name.rstrip("%")) if by == "agreement" else 0, name
