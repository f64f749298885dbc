"""Counting a review. It fails closed: whatever is unread or undecided never gives `go`."""

from dataclasses import dataclass
from typing import Literal

from moothall.domain.choices import Outcome, Verdicts
from moothall.domain.debate.findings import WORST_FIRST, Merged, merged_findings
from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast, Contribution, TextsRedacted, TurnRecorded
from moothall.domain.events.envelope import Envelope
from moothall.domain.voting.tally import Tally

Standing = Literal["confirmed", "disputed", "rejected"]


@dataclass(frozen=True)
class Judged:
    number: int
    finding: Merged
    confirmed_by: tuple[str, ...]
    rejected_by: tuple[str, ...]
    standing: Standing

    @property
    def blocks(self) -> bool:
        return self.finding.worst.severity == "blocker"


@dataclass(frozen=True)
class ReviewTally(Tally):
    findings: tuple[Judged, ...]
    """The worst first."""
    read_whole: tuple[str, ...]
    """The seats that were shown all the context, and gave a list that could be read."""

    @property
    def confirmed(self) -> tuple[int, ...]:
        return tuple(each.number for each in self.findings if each.standing == "confirmed")

    @property
    def is_split(self) -> bool:
        return False


def count_findings(debate: Debate) -> ReviewTally:
    voters = debate.protocol.voters
    lists = [turn for turn in debate.turns if turn.event.findings is not None]
    read_whole = {turn.event.seat for turn in lists if _saw_it_all(debate, turn)}
    informed = {ballot.event.seat for ballot in debate.ballots if _saw_it_all(debate, ballot)}
    judged = sorted(
        (_judge(debate, *numbered, informed) for numbered in merged_findings(debate).items()),
        key=lambda each: WORST_FIRST.index(each.finding.worst.severity),
    )
    blockers = {each.standing for each in judged if each.blocks}
    outcome = Outcome.STOP if "confirmed" in blockers else Outcome.ITERATE
    if blockers <= {"rejected"} and 2 * len(read_whole) > len(voters):
        outcome = Outcome.GO
    cast = tuple(ballot.event for ballot in debate.ballots)
    present = {turn.event.seat for turn in lists}
    if judged:
        present &= {ballot.seat for ballot in cast}
    return ReviewTally(
        voters=voters,
        motion=debate.opened.brief.topic,
        ballots=tuple(sorted(cast, key=lambda ballot: voters.index(ballot.seat))),
        cast=cast,
        counts={},
        outcome=outcome,
        absent=tuple(seat for seat in voters if seat not in present),
        agreeing=None,
        findings=tuple(judged),
        read_whole=tuple(seat for seat in voters if seat in read_whole),
    )


def _judge(debate: Debate, number: int, finding: Merged, informed: set[str]) -> Judged:
    """A seat that was not shown all the context may confirm a finding, but cannot clear one."""
    confirming, rejecting = [], []
    for ballot in debate.ballots:
        if isinstance(verdicts := ballot.event.choice, Verdicts):
            if number in verdicts.confirms:
                confirming.append(ballot.event.seat)
            elif number in verdicts.rejects and ballot.event.seat in informed:
                rejecting.append(ballot.event.seat)
    half = len(debate.protocol.voters) / 2
    standing: Standing = "rejected" if len(rejecting) > half else "disputed"
    standing = "confirmed" if len(confirming) > half else standing
    return Judged(number, finding, tuple(confirming), tuple(rejecting), standing)


def _saw_it_all(debate: Debate, reply: Envelope[TurnRecorded] | Envelope[BallotCast]) -> bool:
    """Neither cut to fit a window, nor erased by then. A ballot needs the findings too."""
    event: Contribution = reply.event
    needed = {document.body.commitment for document in debate.opened.brief.context}
    if isinstance(event, BallotCast):
        needed |= {each.worst.problem.commitment for each in merged_findings(debate).values()}
    before = (envelope.event for envelope in debate.history[: reply.seq])
    lacked = {c for each in before if isinstance(each, TextsRedacted) for c in each.erased}
    lacked |= {cut.of for cut in event.call.shown.cuts} if event.call else set()
    return needed.isdisjoint(lacked)
