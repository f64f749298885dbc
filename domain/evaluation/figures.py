"""Adding up scorecards: accuracy, paired comparisons, changed answers and agreement."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from moothall.domain.evaluation.expense import total
from moothall.domain.evaluation.scoring import Mark, Score, Scorecard
from moothall.domain.evaluation.statistics import Count, Finding, difference, interval
from moothall.domain.values import Value

Scores = Mapping[Hashable, Sequence[Score]]
"""One set-up's, by question. A question has one for each time that it was asked."""


class Accuracy(Value):
    right: int
    of: int
    accuracy: float | None
    low: float | None = Field(description="This and `high` bound a 95% interval.")
    high: float | None


class Figures(Accuracy):
    """`of` adds up those that are right, wrong, undecided and failed."""

    wrong: int
    undecided: int
    failed: int
    unfinished: int
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    currency: str | None
    seconds: float = Field(description="What asking each question in turn would have taken.")

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens


class PairedTest(Value):
    first: str
    second: str
    questions: int = Field(description="Those that both have finished.")
    wins: int = Field(description="Questions on which the first did better.")
    losses: int
    p: float
    finding: Finding = Field(description="Of the first, against the second.")


class Changes(Value):
    of: int
    wrong_to_right: int
    right_to_wrong: int
    undecided_to_right: int
    undecided_to_wrong: int
    right_to_undecided: int


class AgreementLevel(Accuracy):
    agreeing: int | None = Field(description="Null where no answer won.")
    seats: int


def accuracy_of(questions: Sequence[Count]) -> dict[str, Any]:
    """The fields of an `Accuracy`."""
    right, of = sum(each.right for each in questions), sum(each.of for each in questions)
    shares = [round(x, 4) for x in (right / of, *interval(questions))] if of else [None] * 3
    return {"right": right, "of": of, **dict(zip(("accuracy", "low", "high"), shares, strict=True))}


def counts_of(scores: Scores) -> dict[Hashable, Count]:
    """A question that was never finished is left out. A failure counts as not right."""
    marks = {q: [s.mark for s in own if s.mark != "unfinished"] for q, own in scores.items()}
    return {question: Count(own.count("right"), len(own)) for question, own in marks.items() if own}


def figures_of(scores: Scores) -> Figures:
    every = [score for own in scores.values() for score in own]
    marks, spent = Counter(score.mark for score in every), total([s.expense for s in every])
    return Figures(
        **accuracy_of(list(counts_of(scores).values())),
        wrong=marks["wrong"],
        undecided=marks["undecided"],
        failed=marks["failed"],
        unfinished=marks["unfinished"],
        calls=spent.calls,
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
        cost=None if spent.cost is None else round(spent.cost, 10),
        currency=spent.currency,
        seconds=spent.milliseconds / 1000,
    )


def by_set_up(cards: Iterable[tuple[Hashable, Scorecard]]) -> dict[str, Scores]:
    found: dict[str, dict[Hashable, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for question, card in cards:
        for name, score in card.scores.items():
            found[name][question].append(score)
    return {name: dict(scores) for name, scores in found.items()}


def compare(first: str, ours: Scores, second: str, theirs: Scores) -> PairedTest:
    one, other = counts_of(ours), counts_of(theirs)
    leads = [one[q].right / one[q].of - other[q].right / other[q].of for q in one if q in other]
    return PairedTest(
        first=first, second=second, questions=len(leads), **difference(leads)._asdict()
    )


def changes_in(marks: Iterable[tuple[Mark, Mark]]) -> Changes:
    """From pairs of a mark before the debate and one after it."""
    moves = Counter(pair for pair in marks if {"failed", "unfinished"}.isdisjoint(pair))
    return Changes(
        of=moves.total(),
        wrong_to_right=moves["wrong", "right"],
        right_to_wrong=moves["right", "wrong"],
        undecided_to_right=moves["undecided", "right"],
        undecided_to_wrong=moves["undecided", "wrong"],
        right_to_undecided=moves["right", "undecided"],
    )


def agreement_levels(scores: Scores, seats: int) -> list[AgreementLevel]:
    """The widest agreement first."""
    levels: dict[int, dict[Hashable, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for question, own in scores.items():
        for score in (each for each in own if each.mark not in ("failed", "unfinished")):
            levels[score.agreeing or 0][question].append(score)
    return [
        AgreementLevel(
            agreeing=level or None, seats=seats, **accuracy_of([*counts_of(levels[level]).values()])
        )
        for level in sorted(levels, reverse=True)
    ]
