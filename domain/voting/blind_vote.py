"""What a plain vote on the seats' blind first answers would have given, and what the debate did."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, TypeVar

from moothall.domain.choices import Answer, Choice, Ranking
from moothall.domain.texts import TextRef
from moothall.domain.voting.answer_tally import AnswerTally
from moothall.domain.voting.tally import Tally

T = TypeVar("T")

Effect = Literal["kept", "changed", "settled", "unsettled"]


def plurality(choices: Iterable[T]) -> tuple[T, int] | None:
    """The commonest and its count. None for a tie."""
    counts = Counter(choices).most_common()
    leaders = [(choice, votes) for choice, votes in counts if votes == counts[0][1]]
    return leaders[0] if len(leaders) == 1 else None


def final_choice(tally: Tally) -> Choice | None:
    if isinstance(tally, AnswerTally):
        return tally.held.get(tally.winner or "")
    return None if tally.outcome is None else tally.agreeing


def effect_of_debating(tally: Tally, question: TextRef) -> Effect | None:
    """None unless the blind ballots and the last ones answer the same question."""
    answering = isinstance(tally, AnswerTally)
    opening = [b for b in tally.cast if b.opening and isinstance(b.choice, Answer) == answering]
    if not opening or tally.motion != question:
        return None
    blind = plurality(b.choice for b in opening if b.step == opening[0].step)
    final, ranked = final_choice(tally), any(isinstance(b.choice, Ranking) for b in tally.ballots)
    if not (ranked or tally.changes):  # a majority may be missing, but debating did not do that
        return "kept"
    if final is None and tally.synthesis:  # the winner has no short answer to compare
        return None
    if blind is None:
        return "kept" if final is None else "settled"
    return "unsettled" if final is None else "kept" if final == blind[0] else "changed"
