"""The cheapest set-up that is not measurably worse than the best, in one sentence."""

from collections.abc import Callable, Mapping
from typing import Literal

from pydantic import Field

from moothall.domain.evaluation.figures import Figures, Scores, compare, counts_of, figures_of
from moothall.domain.evaluation.scoring import DEBATE, VOTE
from moothall.domain.values import Value

Measure = Literal["cost", "tokens", "calls"]

_MEASURES: dict[Measure, Callable[[Figures], float | None]] = {
    "cost": lambda figures: figures.cost,
    "tokens": lambda figures: figures.tokens,
    "calls": lambda figures: figures.calls,
}


class Advice(Value):
    sentence: str
    best: str | None = Field(None, description="A model's name, `vote` or `debate`.")
    cheapest: str | None = None
    by: Measure = Field("calls", description="The first of these that is known for every set-up.")


def amount_of(figures: Figures, measure: Measure) -> float:
    """For one question. Failures are not counted, or they would make a set-up look cheap."""
    answered = figures.of + figures.unfinished - figures.failed
    return (_MEASURES[measure](figures) or 0) / max(answered, 1)


def set_up_in_words(name: str) -> str:
    return {VOTE: "the blind vote", DEBATE: "the debate"}.get(name, f"{name} alone")


def advise(set_ups: Mapping[str, Scores]) -> Advice:
    """On the questions that every set-up finished, since the easy ones finish first."""
    finished = {name: set(counts_of(scores)) for name, scores in set_ups.items()}
    # A model that took over a seat in a few debates has too few to be judged on.
    judged = [name for name, own in finished.items() if 2 * len(own) > len(finished[DEBATE])]
    if not (finished[DEBATE] and (shared := set.intersection(*map(finished.__getitem__, judged)))):
        return Advice(sentence="No question has been finished yet.")
    scores = {name: {q: own for q, own in set_ups[name].items() if q in shared} for name in judged}
    figures = {name: figures_of(own) for name, own in scores.items()}
    measure = _known_for_all(figures)
    share = {name: each.right / each.of for name, each in figures.items()}
    by_price = sorted(figures, key=lambda name: (amount_of(figures[name], measure), -share[name]))
    best = max(by_price, key=share.__getitem__)
    if not figures[best].right:
        return Advice(sentence="No set-up gave a right answer.", by=measure)
    findings = {name: compare(name, scores[name], best, scores[best]).finding for name in by_price}
    cheapest = next(n for n in by_price if figures[n].right and findings[n] != "worse")
    some = any(own != shared for own in finished.values())
    opening = f"On the {len(shared):,} that every set-up finished, the" if some else "The"
    sentence = f"{opening} {_sentence(figures, best, cheapest, measure)}"
    if cheapest != best and findings[cheapest] == "too_few":
        sentence += ", and there are too few questions to tell them apart"
    elif "worse" not in findings.values() and "too_few" in findings.values():
        sentence += ", though there are too few questions to tell any of them apart"
    return Advice(sentence=f"{sentence}.", best=best, cheapest=cheapest, by=measure)


def _known_for_all(figures: Mapping[str, Figures]) -> Measure:
    """Models that are all free are told apart by their tokens."""
    currencies = {each.currency for each in figures.values() if each.cost}
    if len(currencies) == 1 and all(each.cost is not None for each in figures.values()):
        return "cost"
    return "tokens" if all(each.tokens is not None for each in figures.values()) else "calls"


def _sentence(figures: Mapping[str, Figures], best: str, cheapest: str, measure: Measure) -> str:
    def named(name: str) -> str:
        return f"{set_up_in_words(name)} ({figures[name].accuracy:.0%} right)"

    by = "" if measure == "cost" else f", by {measure},"
    opening = f"cheapest set-up{by} that is not measurably worse than the best is"
    if cheapest == best:
        return f"{opening} {named(best)}, which is itself the best"
    return f"{opening} {named(cheapest)}; the best is {named(best)}"
