import random
from itertools import permutations

from votelib.evaluate.condorcet import Schulze

from moothall.domain.voting.schulze import margins, places


def test_the_order_is_that_of_the_votelib_librarys_widest_paths():
    rng, ties = random.Random(0), 0
    for _ in range(1000):
        seats = list("abcdefg"[: rng.randint(3, 7)])
        rankings = {
            voter: rng.sample([s for s in seats if s != voter], len(seats) - 1)
            for voter in rng.sample(seats, rng.randint(2, len(seats)))
        }
        margin = margins(seats, rankings)
        paths = Schulze.widest_paths({pair: max(n, 0) for pair, n in margin.items()})
        beats = {p for p in permutations(seats, 2) if paths.get(p, 0) > paths.get(p[::-1], 0)}
        placed = places(seats, margin)
        winners = {seat for seat in seats if placed[seat] == 1}
        assert winners == set(seats) - {loser for _, loser in beats}
        assert all(placed[one] < placed[other] for one, other in beats)
        ties += len(winners) > 1
    assert 0 < ties < 1000


def test_nobody_has_a_say_on_their_own_answer():
    assert margins("abc", {"a": ["b", "c"]}) == dict.fromkeys(permutations("abc", 2), 0) | {
        ("b", "c"): 1,
        ("c", "b"): -1,
    }
