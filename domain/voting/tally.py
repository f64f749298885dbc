"""Code counts the votes. Majorities are of seats, so silence never approves."""

from collections import Counter
from dataclasses import dataclass

from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast
from moothall.domain.events.fields import Choice, Outcome, Vote
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import TextRef

MATCHING_VOTE = {
    Outcome.GO: Vote.SUPPORT,
    Outcome.ITERATE: Vote.CONDITIONAL,
    Outcome.STOP: Vote.OPPOSE,
}


@dataclass(frozen=True)
class Tally:
    voters: tuple[str, ...]
    ballots: tuple[BallotCast, ...]
    """Each voter's counted ballot, in seat order."""
    counts: dict[Choice, int]
    outcome: Outcome | int | None
    absent: tuple[str, ...]
    dissenters: tuple[BallotCast, ...]
    changes: tuple[tuple[str, Choice, Choice], ...]
    """Seat, first choice and final choice, where the two differ."""

    @property
    def confidence(self) -> float | None:
        """The share of seats whose ballot matches the outcome: agreement, not probability."""
        if self.outcome is None:
            return None
        return round(self.counts[matching(self.outcome)] / len(self.voters), 2)


def on_options(debate: Debate) -> bool:
    """Whether ballots choose among the options, rather than judge a motion."""
    return debate.opened.brief.question == "options" and debate.protocol.verdict == "majority"


def motion_of(debate: Debate) -> TextRef:
    """What a ballot cast now is about: the latest motion or synthesis, else the question."""
    drafted = debate.last_turn(Form.MOTION, Form.SYNTHESIS)
    return drafted.speech if drafted else debate.opened.brief.topic


def count(debate: Debate) -> Tally:
    """The result of the latest round in which ballots were cast."""
    voters = debate.protocol.voters
    cast = [envelope.event for envelope in debate.ballots]
    opening = {b.seat: b.choice for b in reversed(cast)}
    last_round = max((b.step.round for b in cast if not b.opening), default=0)
    by_seat = {b.seat: b for b in cast if not b.opening and b.step.round == last_round}
    ballots = tuple(by_seat[seat] for seat in voters if seat in by_seat)

    options = range(len(debate.opened.brief.options)) if on_options(debate) else None
    counts: dict[Choice, int] = dict.fromkeys(options or Vote, 0)
    counts.update(Counter(ballot.choice for ballot in ballots))

    unanimous = debate.protocol.verdict == "unanimous"
    outcome = _unanimous(counts, len(voters)) if unanimous else _majority(counts, len(voters))
    if 2 * len(ballots) <= len(voters):  # a committee can be closed before it has a quorum
        outcome = None
    agreeing = Vote.SUPPORT if unanimous else None if outcome is None else matching(outcome)
    return Tally(
        voters=voters,
        ballots=ballots,
        counts=counts,
        outcome=outcome,
        # Under unanimity the first objection ends the round: later voters were never asked.
        absent=() if unanimous else tuple(seat for seat in voters if seat not in by_seat),
        dissenters=tuple(ballot for ballot in ballots if ballot.choice != agreeing),
        changes=tuple(
            (b.seat, opening[b.seat], b.choice) for b in ballots if opening[b.seat] != b.choice
        ),
    )


def matching(outcome: Outcome | int) -> Choice:
    return MATCHING_VOTE[outcome] if isinstance(outcome, Outcome) else outcome


def _unanimous(counts: dict[Choice, int], seats: int) -> Outcome | None:
    return Outcome.GO if counts[Vote.SUPPORT] == seats else None


def _majority(counts: dict[Choice, int], seats: int) -> Outcome | int | None:
    winner = next((choice for choice, votes in counts.items() if 2 * votes > seats), None)
    if Vote.SUPPORT not in counts:  # a choice among options
        return winner if isinstance(winner, int) else None
    if winner is Vote.SUPPORT:
        return Outcome.GO
    return Outcome.STOP if winner is Vote.OPPOSE else Outcome.ITERATE
