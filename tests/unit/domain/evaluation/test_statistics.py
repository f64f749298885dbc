import random

import pytest
from scipy.stats import binomtest

from moothall.domain.evaluation.statistics import Count, difference, interval, sign_test


def cases(seed, count=200):
    dice = random.Random(seed)
    sizes = [dice.choice([1, 2, 5, 30, 200, 1319, 20_000]) for _ in range(count)]
    return [(dice.choice([0, size, dice.randint(0, size)]), size) for size in sizes]


def test_the_interval_is_wilsons():
    for right, of in cases(1):
        theirs = binomtest(right, of).proportion_ci(method="wilson")
        ours = interval([Count(1, 1)] * right + [Count(0, 1)] * (of - right))
        assert ours == pytest.approx((theirs.low, theirs.high), abs=1e-9)


def test_the_paired_test_is_exact():
    for wins, pairs in [*cases(2, 60), (9_900, 20_000), (5, 10)]:
        assert sign_test(wins, pairs - wins) == pytest.approx(binomtest(wins, pairs).pvalue)
    assert sign_test(0, 0) == 1


@pytest.mark.parametrize(
    ("wins", "losses", "level", "finding"),
    [
        (5, 0, 5, "too_few"),  # p is 0.0625, the least that five pairs can give
        (6, 0, 4, "better"),
        (0, 6, 4, "worse"),
        (0, 0, 10, "too_few"),
        (0, 0, 100, "same"),
        (30, 25, 45, "too_few"),
        (30, 25, 945, "same"),
        (0, 0, 0, "too_few"),
    ],
)
def test_no_difference_is_claimed_only_when_a_large_one_is_ruled_out(wins, losses, level, finding):
    assert difference([1] * wins + [-1] * losses + [0] * level).finding == finding


def test_repeats_that_never_differ_add_no_certainty():
    once = [Count(1, 1)] * 12 + [Count(0, 1)] * 8
    assert interval([Count(5 * right, 5) for right, _ in once]) == pytest.approx(interval(once))


@pytest.mark.parametrize("repeats", [1, 5])
@pytest.mark.parametrize("truth", [0.3, 0.6, 0.9])
def test_the_interval_covers_the_truth_though_some_questions_are_harder(truth, repeats):
    dice, covered, trials = random.Random(3), 0, 1000
    for _ in range(trials):
        chances = [dice.betavariate(truth, 1 - truth) for _ in range(60)]
        counts = [Count(sum(dice.random() < p for _ in range(repeats)), repeats) for p in chances]
        low, high = interval(counts)
        covered += low <= truth <= high
    assert 0.925 <= covered / trials <= 0.975
