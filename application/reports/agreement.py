"""Dissent and changed votes by seat and model, over the ballots that were counted."""

from collections.abc import Iterable, Iterator
from typing import Self

from moothall.application.messages.reports import AgreementLine
from moothall.application.ports.reports import Fact
from moothall.application.reports.marks import speaker_marks
from moothall.application.reports.projection import Load, SummedReport, Sums
from moothall.domain.events import BallotCast, DebateConcluded, DebateForceClosed, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Origin
from moothall.domain.lifecycle import Status
from moothall.domain.rule_sets.registry import count
from moothall.domain.voting.tally import Tally


class AgreementSums(Sums):
    seat: str
    model: str | None = None
    origin: Origin
    ballots: int = 0
    agreed: int = 0
    dissented: int = 0
    undecided: int = 0
    revoted: int = 0
    changed: int = 0
    withdrawn: int = 0

    def plus(self, other: Self) -> Self:
        sums = {name: n + getattr(other, name) for name, n in self if isinstance(n, int)}
        return self.model_copy(update=sums)


class _Agreement(SummedReport[AgreementSums]):
    """A force close adds to the day of the conclusion that it withdraws."""

    name, description = "report_agreement", "report on agreement"
    topics = (DebateConcluded.type, DebateForceClosed.type)
    batch = 10
    sums = AgreementSums

    def facts_of(self, position: int, envelope: Envelope[Event], load: Load) -> Iterator[Fact]:
        debate = load(envelope.stream)
        concluded, closed = debate.conclusion, debate.force_close
        if concluded is None or concluded.event.status is Status.EXHAUSTED or debate.answer_key:
            return
        withdraws = closed is not None and closed.seq == envelope.seq
        if debate.protocol.verdict == "none" or not (withdraws or concluded.seq == envelope.seq):
            return
        tally = count(debate)
        # What a fork copied is counted in the debate that it was copied from.
        for ballot in (b for b in tally.ballots if b.origin is not Origin.FORKED):
            counts = {"withdrawn": 1} if withdraws else _counts(tally, ballot)
            sums = AgreementSums(
                seat=ballot.seat, model=ballot.model, origin=ballot.origin, **counts
            )
            kind = f"{ballot.seat}\n{ballot.origin} {ballot.model or ''}"
            yield Fact(position, kind, concluded.at, debate.stream, envelope.seq, sums.dump())


AGREEMENT = _Agreement()


def agreement_lines(totals: Iterable[AgreementSums]) -> list[AgreementLine]:
    return [
        AgreementLine(
            **dict(sums),
            dissent_rate=round(sums.dissented / judged, 4)
            if (judged := sums.agreed + sums.dissented)
            else None,
            marks=speaker_marks(sums.model, sums.origin),
        )
        for sums in sorted(totals, key=lambda sums: (sums.seat, sums.model or "", sums.origin))
    ]


def _counts(tally: Tally, ballot: BallotCast) -> dict[str, int]:
    """A seat's changed vote is put down to a model only if that model cast both ballots."""
    revoted = tally.first(ballot, same_model=True) is not ballot
    changed = tally.change(ballot, same_model=True) is not None
    return {"ballots": 1, tally.stance(ballot): 1, "revoted": revoted, "changed": changed}
