"""Intervals and a paired test. The question is the unit, however often it was asked."""

from collections.abc import Collection, Sequence
from math import sqrt
from typing import Literal, NamedTuple

_Z = 1.959963984540054  # leaves 2.5% of a normal distribution on either side
SIGNIFICANT = 0.05
NEGLIGIBLE = 0.05
"""A difference in accuracy that is surely smaller than this is called none."""

Finding = Literal["better", "worse", "same", "too_few"]


class Count(NamedTuple):
    """How the askings of one question went."""

    right: int
    of: int


class Difference(NamedTuple):
    wins: int
    """The questions that the first got right more often than the second."""
    losses: int
    p: float
    finding: Finding


def interval(questions: Collection[Count]) -> tuple[float, float]:
    """Wilson's 95% interval. Repeats narrow it only as far as they differ from each other."""
    asked = sum(each.of for each in questions)
    share, size = sum(each.right for each in questions) / asked, float(len(questions))
    if variance := sum((each.right - share * each.of) ** 2 for each in questions) / asked**2:
        size = min(max(share * (1 - share) / variance, size), asked)
    middle = share + _Z**2 / (2 * size)
    reach = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return max((middle - reach) / scale, 0), min((middle + reach) / scale, 1)


def sign_test(wins: int, losses: int) -> float:
    """Exact and two-sided. With each question asked once, it is McNemar's exact test."""
    pairs, ways, tail = wins + losses, 1, 0
    for fewer in range(min(wins, losses) + 1):
        tail, ways = tail + ways, ways * (pairs - fewer) // (fewer + 1)
    return min(2 * tail / (1 << pairs), 1)


def difference(leads: Sequence[float]) -> Difference:
    """`leads` has, for each question, the first one's share of right answers less the second's."""
    wins, losses = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
    if (p := sign_test(wins, losses)) < SIGNIFICANT:
        return Difference(wins, losses, p, "better" if wins > losses else "worse")
    size = len(leads) + 2  # Agresti and Min's interval for a paired difference
    reach = _Z * sqrt(wins + losses + 1 - (wins - losses) ** 2 / size) / size
    small = abs(wins - losses) / size + reach < NEGLIGIBLE
    return Difference(wins, losses, p, "same" if small else "too_few")
