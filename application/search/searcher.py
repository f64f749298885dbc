"""Searching concluded debates, by a query or by similarity to a new topic."""

from collections.abc import Sequence
from typing import Any, TypeVar

from moothall.application.messages.search import Hit, Hits, OutsideDecision, Search, Similar
from moothall.application.ports.search import SearchFilter
from moothall.application.ports.store import Snapshot, Store
from moothall.application.projections.catch_up import up_to_date
from moothall.application.read_models.documents import State
from moothall.application.read_models.projections import SEARCH
from moothall.application.read_models.view_builder import summary_of, summary_texts, summary_view
from moothall.application.read_models.words import Words
from moothall.application.search.decision_files import FileIndex
from moothall.application.search.ranking import Ranked, rank
from moothall.domain.lifecycle import Status
from moothall.domain.search.relevance import WEIGHTS, are_close
from moothall.domain.search.same_question import Question, is_same_question, same_wording
from moothall.domain.search.words import excerpt, query_terms, subject_terms
from moothall.domain.texts import ERASED, TextRef

MAX_SIMILAR = 3
_CANDIDATES = 12
_WITHDRAWN_WORTH = 0.5  # it is still found, but behind a decision that stands
_HEADLINE = (
    *("id", "topic", "status", "protocol"),
    *("outcome", "on_motion", "split", "offline", "superseded_by"),
)

AnyHit = TypeVar("AnyHit", bound=Hit)


class Searcher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._files: FileIndex | None = None

    def find(self, query: Search, outside: Sequence[OutsideDecision] = ()) -> Hits:
        """Search the log's decisions and the `outside` ones, ranked together."""
        only = SearchFilter(query.status, query.protocol, query.since, query.until)
        with up_to_date(self._store, SEARCH) as snapshot:
            files = self._index_files(outside, snapshot) if outside else None
            index = files.beside(snapshot.search) if files else snapshot.search
            terms, wanted = query_terms(query.query), query.limit
            while True:  # withdrawn decisions fall back, so others must be there to pass them
                best = rank(index, terms, only, wanted)
                hits = [_hit(snapshot, ranked, files, query.snippets) for ranked in best]
                standing = sum(_stands(vars(hit)) for hit in hits)
                if (
                    query.status is Status.FORCE_CLOSED
                    or len(best) < wanted
                    or standing >= query.limit
                ):
                    break
                wanted *= 2
            kept = _scaled(hits)[: query.limit]
            return Hits(hits=[hit for hit in kept if hit.score >= query.min_score])

    def similar(
        self,
        topic: str,
        options: Sequence[str] = (),
        context: Sequence[str] = (),
        exclude: str | None = None,
    ) -> list[Similar]:
        """Decisions on much the same topic, leaving out the debate with the id `exclude`.

        It is only a hint, so it does not wait for an index that is being rebuilt.
        """
        terms, asked = subject_terms(topic), Question(topic, options, context)
        close: list[tuple[Ranked, bool]] = []
        with self._store.reading() as snapshot:
            only = SearchFilter(without=snapshot.find(exclude) if exclude else None)
            for ranked in rank(snapshot.search, terms, only, _CANDIDATES, ["topic"]):
                other = summary_view(snapshot, snapshot.search.found(ranked.key).state).topic
                if same_wording(topic, other):  # only then is its context worth reading
                    close.append((ranked, is_same_question(asked, _question(snapshot, ranked.key))))
                elif are_close(len(ranked.matches), len(terms), len(subject_terms(other))):
                    close.append((ranked, False))
            kept = sorted(close, key=lambda each: not each[1])[:MAX_SIMILAR]
            return _scaled([Similar(**dict(_hit(snapshot, r)), same=same) for r, same in kept])

    def _index_files(self, outside: Sequence[OutsideDecision], snapshot: Snapshot) -> FileIndex:
        files = self._files
        if files is None or not files.is_current(outside, snapshot.search):
            self._files = files = FileIndex(outside, snapshot.search, self._store, files)
        return files


def _question(snapshot: Snapshot, key: int) -> Question:
    row = snapshot.search.found(key).state
    brief = State.read(row.doc).brief
    bodies = [document.body for document in brief.context]
    words = Words(snapshot, row.stream, [brief.topic, brief.options, bodies])
    return Question(words.of(brief.topic), words.each(brief.options), words.each(bodies))


def _scaled(hits: list[AnyHit]) -> list[AnyHit]:
    """Best first, with the best scoring 1."""
    hits = sorted(hits, key=lambda hit: -hit.score)
    return [h.model_copy(update={"score": float(f"{h.score / hits[0].score:.4g}")}) for h in hits]


def _hit(
    snapshot: Snapshot,
    ranked: Ranked,
    files: FileIndex | None = None,
    with_snippet: bool = True,
) -> Hit:
    alone = files.alone.get(ranked.key) if files else None
    matched = {name for name, _ in ranked.matches}
    fields = _from_outside(alone) if alone else _from_log(snapshot, ranked.key)
    return Hit(
        **fields,
        snippet=excerpt(*_passage(snapshot, ranked, files)) if with_snippet else "",
        matched=[name for name in WEIGHTS if name in matched],
        score=ranked.score * (1 if _stands(fields) else _WITHDRAWN_WORTH),
        file=files.files.get(ranked.key) if files else None,
    )


def _stands(hit: dict[str, Any]) -> bool:
    return hit["status"] is not Status.FORCE_CLOSED and not hit["superseded_by"]


def _from_log(snapshot: Snapshot, key: int) -> dict[str, Any]:
    found = snapshot.search.found(key)
    state, synthesis = State.read(found.state.doc), [TextRef(commitment=c) for c in found.synthesis]
    words = Words(snapshot, found.state.stream, [summary_texts(state), synthesis])
    debate = summary_of(found.state, state, words)
    return {
        **{name: getattr(debate, name) for name in _HEADLINE},
        "decided_at": found.decided_at,
        "synthesis": " ".join(words.each(synthesis)),
    }


def _from_outside(decision: OutsideDecision) -> dict[str, Any]:
    return {
        **{name: getattr(decision, name) for name in ("id", "status", "offline", "decided_at")},
        **{name: " ".join(decision.texts.get(name, ())) for name in ("topic", "synthesis")},
        "protocol": None,
        "outcome": None,
        "on_motion": False,
        "split": False,
        "superseded_by": None,
    }


def _passage(snapshot: Snapshot, ranked: Ranked, files: FileIndex | None) -> tuple[str, str]:
    """A text that matched, and the stored word by which it did."""
    # The topic is shown anyway, so a match anywhere else says more.
    match = min(ranked.matches, key=lambda match: match[0] == "topic")
    if files and (passage := files.locate(ranked.key, *match)):
        return passage
    source, word = snapshot.search.locate(ranked.key, *match)
    stream = snapshot.search.found(ranked.key).state.stream
    return snapshot.texts(stream, [source]).get(source, ERASED), word
