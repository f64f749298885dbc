"""Code counts the votes. Majorities are of seats, so silence never approves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from moothall.domain.choices import (
    Choice,
    Option,
    Outcome,
    Result,
    Vote,
    matching,
)
from moothall.domain.debate.options import offered
from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast
from moothall.domain.events.fields import Origin
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import TextRef

Stance = Literal["agreed", "dissented", "undecided"]


class Change(NamedTuple):
    seat: str
    first: Choice
    final: Choice


@dataclass(frozen=True)
class Tally:
    """Every view, report and record takes dissent and changed votes from here."""

    voters: tuple[str, ...]
    motion: TextRef
    """What the ballots were about: the question itself, or words that a seat wrote."""
    ballots: tuple[BallotCast, ...]
    """Each voter's counted ballot, in seat order."""
    cast: tuple[BallotCast, ...]
    """Every ballot, the opening ones and those of earlier rounds included, oldest first."""
    counts: dict[Choice, int]
    outcome: Result | None
    absent: tuple[str, ...]
    agreeing: Choice | None
    """The choice that is no dissent: the winning one or, under unanimity, support."""

    @property
    def dissenters(self) -> tuple[BallotCast, ...]:
        """Where no choice won, there is nothing to dissent from."""
        return tuple(b for b in self.ballots if self.agreeing is not None and not self.agrees(b))

    def agrees(self, ballot: BallotCast) -> bool:
        return ballot.choice == self.agreeing

    @property
    def synthesis(self) -> TextRef | None:
        """The whole answer that won, where answers were counted."""
        return None

    @property
    def changes(self) -> tuple[Change, ...]:
        """The seats whose counted ballot differs from their first."""
        return tuple(filter(None, map(self.change, self.ballots)))

    def first(self, ballot: BallotCast, *, same_model: bool = False) -> BallotCast:
        """The seat's first ballot or, with `same_model`, the first that this model cast for it."""
        alike = (each for each in self.cast if _kind(each.choice) is _kind(ballot.choice))
        own = (each for each in alike if each.seat == ballot.seat)
        origins = (ballot.origin, Origin.FORKED)  # a fork carries on what its origin began
        same = (each for each in own if each.model == ballot.model and each.origin in origins)
        return next(same if same_model else own)

    def change(self, ballot: BallotCast, *, same_model: bool = False) -> Change | None:
        first = self.first(ballot, same_model=same_model).choice
        return None if first == ballot.choice else Change(ballot.seat, first, ballot.choice)

    @property
    def confidence(self) -> float | None:
        """The share of seats whose ballot matches the outcome: agreement, not probability."""
        if self.outcome is None or self.agreeing is None:
            return None
        return round(sum(map(self.agrees, self.ballots)) / len(self.voters), 2)

    def stance(self, ballot: BallotCast) -> Stance:
        if ballot in self.dissenters:
            return "dissented"
        return "undecided" if self.confidence is None else "agreed"

    @property
    def is_split(self) -> bool:
        """`iterate` for want of any majority, and not because most would go ahead on conditions."""
        conditional = self.counts.get(Vote.CONDITIONAL, 0)
        willing = conditional + self.counts.get(Vote.SUPPORT, 0)
        return self.outcome is Outcome.ITERATE and not (
            conditional and 2 * willing > len(self.voters)
        )

    @property
    def conditions(self) -> tuple[TextRef, ...]:
        """What was asked by those who would go ahead. A conditional vote's reasons stand in."""
        if isinstance(self.outcome, Option):
            return tuple(c for b in self.ballots if b.choice == self.outcome for c in b.conditions)
        asking = (ballot for ballot in self.ballots if ballot.choice is Vote.CONDITIONAL)
        asked = tuple(c for ballot in asking for c in ballot.conditions or ballot.reasons)
        wished = tuple(c for b in self.ballots if b.choice is Vote.SUPPORT for c in b.conditions)
        return () if self.outcome is Outcome.STOP else asked + wished


def _kind(choice: Choice) -> type:
    """A vote and an option can stand on one ballot. A ranking is no change from an answer."""
    return Vote if isinstance(choice, Option) else type(choice)


def motion_of(debate: Debate) -> TextRef:
    """What a ballot cast now is about: the latest motion or synthesis, else the question."""
    drafted = debate.last_turn(Form.MOTION, Form.SYNTHESIS)
    return drafted.speech if drafted else debate.opened.brief.topic


def count_ballots(debate: Debate, only: Sequence[BallotCast] = ()) -> Tally:
    """The result of the latest round in which ballots were cast, or of `only` these."""
    voters = debate.protocol.voters
    cast = [envelope.event for envelope in debate.ballots]
    last_round = max((b.step.round for b in cast if not b.opening), default=0)
    counted = only or [b for b in cast if not b.opening and b.step.round == last_round]
    by_seat = {ballot.seat: ballot for ballot in counted}
    ballots = tuple(by_seat[seat] for seat in voters if seat in by_seat)

    counts: dict[Choice, int] = dict.fromkeys(offered(debate), 0)
    counts.update(Counter(ballot.choice for ballot in ballots))

    unanimous = debate.protocol.verdict == "unanimous"
    outcome = _unanimous(counts, len(voters)) if unanimous else _majority(counts, len(voters))
    if 2 * len(ballots) <= len(voters):  # a committee can be closed before it has a quorum
        outcome = None
    return Tally(
        voters=voters,
        motion=motion_of(debate),
        ballots=ballots,
        cast=tuple(cast),
        counts=counts,
        outcome=outcome,
        # Under unanimity the first objection ends the round: later voters were never asked.
        absent=() if unanimous else tuple(seat for seat in voters if seat not in by_seat),
        agreeing=Vote.SUPPORT if unanimous else None if outcome is None else matching(outcome),
    )


def _unanimous(counts: dict[Choice, int], seats: int) -> Outcome | None:
    return Outcome.GO if counts[Vote.SUPPORT] == seats else None


def _majority(counts: dict[Choice, int], seats: int) -> Result | None:
    winner = next((choice for choice, votes in counts.items() if 2 * votes > seats), None)
    if Vote.SUPPORT not in counts:  # a choice among options
        return winner if isinstance(winner, Option) else None
    if winner is Vote.SUPPORT:
        return Outcome.GO
    return Outcome.STOP if winner is Vote.OPPOSE else Outcome.ITERATE
