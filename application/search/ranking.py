"""Ranking decisions by per-field BM25, skipping those that cannot reach the top results."""

import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

from moothall.application.ports.search import Ranks, SearchFilter
from moothall.domain.search.relevance import WEIGHTS, worth


class Ranked(NamedTuple):
    key: int
    score: float
    matches: list[tuple[str, str]]
    """Each field and term that matched, the most telling first."""


def rank(
    index: Ranks,
    terms: Sequence[str],
    only: SearchFilter,
    limit: int,
    fields: Collection[str] = WEIGHTS,
) -> list[Ranked]:
    """Best first, and the newer of equals.

    This is MaxScore: no match adds more than its worth, so once the worth still to come cannot
    lift a decision into the first `limit`, the common terms are scored for the leaders alone.
    """
    size = index.size()
    lookups = [
        (value, name, term)
        for term in terms
        for name, value in worth({f: index.count(f, term) for f in fields}, size).items()
    ]
    lookups.sort(reverse=True)
    scores: dict[int, float] = {}
    matched: dict[tuple[str, str], Collection[int]] = {}
    for done, (value, name, term) in enumerate(lookups):
        to_come = sum(lookup[0] for lookup in lookups[done:])
        leaders = heapq.nlargest(limit, scores.values())
        among = None
        if len(leaders) == limit and to_come < leaders[-1]:
            among = scores = {k: s for k, s in scores.items() if s + to_come >= leaders[-1]}
        matched[name, term] = strengths = dict(index.strengths(name, term, only, among))
        for key, strength in strengths.items():
            scores[key] = scores.get(key, 0) + value * strength
    return [
        Ranked(key, score, [match for match, keys in matched.items() if key in keys])
        for score, key in heapq.nlargest(limit, zip(scores.values(), scores, strict=True))
    ]
