"""Marking one debate against its key: each model alone, the blind vote and the debate."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from moothall.domain.choices import Answer, Choice, Ranking, Vote, name_of
from moothall.domain.debate.answers import short_answers
from moothall.domain.debate.options import on_options, options_of
from moothall.domain.debate.state import Debate
from moothall.domain.evaluation.answer_keys import blind_position, matches, option_named, usual_form
from moothall.domain.evaluation.expense import Expense, expense_of
from moothall.domain.events import AttemptFailed, BallotCast, Contribution, TurnRecorded
from moothall.domain.events.fields import PauseCause
from moothall.domain.lifecycle import Status
from moothall.domain.rule_sets.registry import count
from moothall.domain.texts import Reader, TextRef, refs_in
from moothall.domain.voting.blind_vote import final_choice, plurality

Mark = Literal["right", "wrong", "undecided", "failed", "unfinished"]

VOTE, DEBATE = "vote", "debate"
"""Two set-ups. The others are named for their models, which are never called these."""

_SAYS: dict[Choice, str] = {Vote.SUPPORT: "yes", Vote.OPPOSE: "no"}


class Score(NamedTuple):
    mark: Mark
    answer: str | None
    expense: Expense
    agreeing: int | None = None
    """The seats behind the answer of a vote or a debate."""


class Scorecard(NamedTuple):
    key: str
    seats: int
    scores: dict[str, Score]
    """By set-up: the models in the order of their seats, then the vote and the debate."""
    revisions: list[tuple[Mark, Mark]]
    """The first and last mark of each seat that answered again after reading the others."""


def score(debate: Debate, read: Reader) -> Scorecard | None:
    """None if it has no key, or if its question, key or any answer is erased."""
    key = debate.answer_key.key if debate.answer_key else None
    written = [ballot.event.write_in for ballot in debate.ballots]
    needed = refs_in([key, options_of(debate), written])
    brief = debate.opened.brief
    asked = [brief.topic, *(document.body for document in brief.context)]
    if key is None or any(ref.commitment in debate.erased for ref in (*needed, *asked)):
        return None
    bodies = read(needed)
    return _Marker(debate, {ref: bodies[ref.commitment] for ref in needed}, key).scorecard()


def has_failed(debate: Debate) -> bool:
    return debate.pause is not None and debate.pause.cause is not PauseCause.INTERRUPTED


class _Marker:
    def __init__(self, debate: Debate, words: dict[TextRef, str], key: TextRef) -> None:
        self._debate, self._words, self._key = debate, words, words[key]
        self._options = [words[ref] for ref in options_of(debate)]
        self._answers = [words[ref] for ref in short_answers(debate)]
        self._made = [e.event for e in debate.history if isinstance(e.event, Contribution)]

    def scorecard(self) -> Scorecard:
        """A model with several seats is scored on its first, which is what asking it once gives."""
        debate, position = self._debate, blind_position(self._debate)
        blind = [each for each in self._made if each.step.position == position]
        blind = [each for each in blind if each.step == blind[0].step]
        seats, scores = dict[str, Score](), dict[str, Score]()
        for seat in debate.protocol.voters:
            own, holder = [each for each in blind if each.seat == seat], debate.holders[seat]
            seats[seat] = self._alone(own)
            if model := own[-1].model if own else holder and holder.name:
                scores.setdefault(model, seats[seat])
        scores |= {VOTE: self._vote(seats.values(), blind), DEBATE: self._debated()}
        later = (b.event for b in debate.ballots if not b.event.opening)
        last = {b.seat: self._alone([b]) for b in later if not isinstance(b.choice, Ranking)}
        revisions = [(seats[seat].mark, last[seat].mark) for seat in seats if seat in last]
        return Scorecard(self._key, len(seats), scores, revisions)

    def _alone(self, own: Sequence[Contribution]) -> Score:
        match own:
            case [*_, BallotCast(choice=choice, write_in=write_in)]:
                return self._marked(self._said(choice, write_in), own)
            case [*_, TurnRecorded()]:
                return self._marked(None, own)
            case [*_, AttemptFailed(final=True)]:
                return Score("failed", None, self._expense(own))
        return Score("unfinished", None, self._expense(own))

    def _vote(self, seats: Iterable[Score], blind: Sequence[Contribution]) -> Score:
        marks = {seat.mark for seat in seats}
        if "unfinished" in marks:
            return Score("unfinished", None, self._expense(blind))
        if marks == {"failed"}:
            return Score("failed", None, self._expense(blind))
        given = (self._said(each.choice) for each in blind if isinstance(each, BallotCast))
        answer, votes = plurality(filter(None, given)) or (None, None)
        return self._marked(answer, blind)._replace(agreeing=votes)

    def _debated(self) -> Score:
        debate = self._debate
        if debate.conclusion is None:
            mark: Mark = "failed" if has_failed(debate) else "unfinished"
            return Score(mark, None, self._expense(self._made))
        tally = count(debate)
        choice = final_choice(tally) if debate.conclusion.event.status is Status.DECIDED else None
        answer = None if choice is None else self._said(choice)
        agreeing = sum(map(tally.agrees, tally.ballots)) if answer else None
        return self._marked(answer, self._made)._replace(agreeing=agreeing)

    def _said(self, choice: Choice, write_in: TextRef | None = None) -> str | None:
        """A choice in words. Without `write_in`, answers that count as one have one wording."""
        if isinstance(choice, Answer):
            said = self._words[write_in] if write_in else name_of(choice, (), self._answers)
            return option_named(said, self._options) or usual_form(said)
        if isinstance(choice, Vote) and not on_options(self._debate):
            return _SAYS.get(choice) if usual_form(self._key) in _SAYS.values() else None
        return name_of(choice, self._options)

    def _marked(self, answer: str | None, calls: Sequence[Contribution]) -> Score:
        if answer is None:
            return Score("undecided", None, self._expense(calls))
        right = answer == self._key if self._options else matches(answer, self._key)
        return Score("right" if right else "wrong", answer, self._expense(calls))

    def _expense(self, calls: Sequence[Contribution]) -> Expense:
        return expense_of(calls, self._debate.prices)
