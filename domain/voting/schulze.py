"""Schulze's beat-path method, by margins."""

from collections.abc import Mapping, Sequence
from itertools import permutations, product


def margins(
    candidates: Sequence[str], rankings: Mapping[str, Sequence[str]]
) -> dict[tuple[str, str], int]:
    """By how many voters each beats each other. Nobody has a say on their own answer."""
    margin = dict.fromkeys(permutations(candidates, 2), 0)
    for voter, ranking in rankings.items():
        place = {name: index for index, name in enumerate(ranking)}
        for one, other in permutations((name for name in candidates if name != voter), 2):
            if place.get(one, len(place)) < place.get(other, len(place)):
                margin[one, other] += 1
                margin[other, one] -= 1
    return margin


def places(candidates: Sequence[str], margin: Mapping[tuple[str, str], int]) -> dict[str, int]:
    """Each candidate's place, from 1. Those that nobody left beats share the next place."""
    path = {pair: max(votes, 0) for pair, votes in margin.items()}
    for through, (start, end) in product(candidates, list(path)):
        if through not in (start, end):
            path[start, end] = max(path[start, end], min(path[start, through], path[through, end]))
    placed: dict[str, int] = {}
    while left := [name for name in candidates if name not in placed]:
        beaten = {b for a, b in permutations(left, 2) if path[a, b] > path[b, a]}
        placed |= dict.fromkeys((name for name in left if name not in beaten), len(placed) + 1)
    return placed
