"""Counting answers: a short one that more than half the seats hold, or else the best ranked."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from moothall.domain.choices import Answer, Choice, Outcome, Ranking
from moothall.domain.debate.answers import latest_answers
from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast, TurnRecorded
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import TextRef
from moothall.domain.voting import schulze
from moothall.domain.voting.final_ballots import cast_in
from moothall.domain.voting.tally import Tally

FEWEST_TO_RANK = 3  # of two, each voter would have only the other to rank

Method = Literal["short_answers", "ranking"]


@dataclass(frozen=True)
class AnswerTally(Tally):
    answers: Mapping[str, TurnRecorded]
    held: Mapping[str, Answer]
    """By seat, the short answer of each that gave one."""
    places: Mapping[str, int]
    method: Method

    @property
    def best(self) -> list[str]:
        """The seats whose answer won, or tied for first."""
        return [seat for seat in self.answers if self.places[seat] == 1]

    @property
    def winner(self) -> str | None:
        """Of several that hold the answer, the first in the debate's own shuffled order."""
        return self.best[0] if self.outcome else None

    @property
    def synthesis(self) -> TextRef | None:
        return self.answers[self.winner].speech if self.winner else None

    @property
    def is_unanimous(self) -> bool:
        return len(self.held) == len(self.voters) and len(set(self.held.values())) == 1

    def agrees(self, ballot: BallotCast) -> bool:
        if isinstance(ballot.choice, Ranking):  # an author could not rank its own answer first
            return not {ballot.seat, ballot.choice.ranking[0]}.isdisjoint(self.best)
        return super().agrees(ballot)


def count_answers(debate: Debate) -> AnswerTally:
    answers, voters = latest_answers(debate), debate.protocol.voters
    cast = tuple(envelope.event for envelope in debate.ballots)
    steps = {turn.step for turn in answers.values()}
    ballots = {b.seat: b for b in cast if b.step in steps and isinstance(b.choice, Answer)}
    held = {seat: b.choice for seat, b in ballots.items() if isinstance(b.choice, Answer)}
    counts: dict[Choice, int] = dict(Counter[Choice](held.values()).most_common())
    won: Choice | None = next((c for c, n in counts.items() if 2 * n > len(voters)), None)
    places = {seat: 1 if won in (None, held.get(seat)) else 2 for seat in answers}
    present = set(answers)

    if ranked := {ballot.seat: ballot for ballot in cast_in(debate, Form.RANKING)}:
        ballots, present = ranked, set(ranked)
        orders = {s: b.choice.ranking for s, b in ranked.items() if isinstance(b.choice, Ranking)}
        places = schulze.places(list(answers), schulze.margins(list(answers), orders))
        best = [seat for seat in answers if places[seat] == 1]
        # Answers that tie and come to the same short answer leave nothing in doubt.
        settled = len({held.get(seat, seat) for seat in best}) == 1
        won = Ranking(ranking=(best[0],)) if settled else None
        firsts = Counter(order[0] for order in orders.values())
        counts = {Ranking(ranking=(s,)): firsts[s] for s in sorted(answers, key=places.__getitem__)}
    return AnswerTally(
        voters=voters,
        motion=debate.opened.brief.topic,
        ballots=tuple(ballots[seat] for seat in voters if seat in ballots),
        cast=cast,
        counts=counts or {Ranking(ranking=(seat,)): 0 for seat in answers},
        outcome=Outcome.ANSWERED if won else None,
        absent=tuple(seat for seat in voters if seat not in present),
        agreeing=won,
        answers=answers,
        held=held,
        places=places,
        method="ranking" if ranked else "short_answers",
    )
