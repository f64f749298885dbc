"""Finding concluded debates again: by a query, or by likeness to a new topic."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, Field

from moothall.application.inputs import Name, Request, Topic
from moothall.application.ports import SearchFilter, Snapshot, Store
from moothall.application.presenting import summary_view
from moothall.application.ranking import Ranked, rank
from moothall.application.unit_of_work import timestamp
from moothall.domain.lifecycle import Status
from moothall.domain.relevance import WEIGHTS, are_close
from moothall.domain.texts import ERASED
from moothall.domain.values import Value
from moothall.domain.words import excerpt, query_terms, subject_terms

MAX_SIMILAR = 3
_CANDIDATES = 12


def _moment(of_day: time, value: object) -> str:
    """As the log writes times, so that they compare as text. A bare date is taken at `of_day`."""
    with suppress(ValueError):
        return timestamp(datetime.combine(date.fromisoformat(str(value)), of_day, UTC))
    try:
        moment = datetime.fromisoformat(str(value))
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise ValueError("must be a date such as 2026-01-31, or an ISO 8601 time") from None


class Search(Request):
    query: Topic
    limit: int = Field(10, ge=1, le=1000)
    status: Status | None = None
    protocol: Name | None = None
    since: Annotated[str, BeforeValidator(partial(_moment, time.min))] | None = Field(
        None, description="Concluded on or after this date or time; UTC unless it says otherwise."
    )
    until: Annotated[str, BeforeValidator(partial(_moment, time.max))] | None = Field(
        None, description="Concluded on or before this date or time."
    )


class Hit(Value):
    id: str
    topic: str
    status: Status
    protocol: str
    outcome: str | None
    offline: bool
    decided_at: str
    synthesis: str
    snippet: str
    matched: list[str] = Field(description="The fields that hold a term, heaviest first.")
    score: float = Field(description="Relative to the best hit, which scores 1.")


class Hits(Value):
    hits: list[Hit]


class Searcher:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, query: Search) -> Hits:
        only = SearchFilter(query.status, query.protocol, query.since, query.until)
        with self._store.reading() as snapshot:
            best = rank(snapshot.search, query_terms(query.query), only, query.limit)
            return Hits(hits=[_hit(snapshot, ranked, best[0]) for ranked in best])

    def similar(self, topic: str, exclude: str | None = None) -> list[Hit]:
        """Decisions on much the same topic, leaving out the debate with the id `exclude`."""
        terms = subject_terms(topic)
        close: list[Ranked] = []
        with self._store.reading() as snapshot:
            only = SearchFilter(without=snapshot.find(exclude) if exclude else None)
            for ranked in rank(snapshot.search, terms, only, _CANDIDATES, ["topic"]):
                other = summary_view(snapshot, snapshot.search.found(ranked.key).state).topic
                if are_close(len(ranked.matches), len(terms), len(subject_terms(other))):
                    close.append(ranked)
            return [_hit(snapshot, ranked, close[0]) for ranked in close[:MAX_SIMILAR]]


def _hit(snapshot: Snapshot, ranked: Ranked, best: Ranked) -> Hit:
    found = snapshot.search.found(ranked.key)
    debate = summary_view(snapshot, found.state)
    # The topic is shown anyway, so a match anywhere else says more.
    name, term = min(ranked.matches, key=lambda match: match[0] == "topic")
    source, word = snapshot.search.locate(ranked.key, name, term)
    bodies = snapshot.texts(debate.stream, {source, *found.synthesis})
    matched = {name for name, _ in ranked.matches}
    return Hit(
        **debate.model_dump(include={"id", "topic", "status", "protocol", "outcome", "offline"}),
        decided_at=found.decided_at,
        synthesis=" ".join(bodies.get(commitment, ERASED) for commitment in found.synthesis),
        snippet=excerpt(bodies.get(source, ERASED), word),
        matched=[name for name in WEIGHTS if name in matched],
        score=float(f"{ranked.score / best.score:.4g}"),
    )
