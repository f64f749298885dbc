"""Indexing decisions that are kept outside the log, such as in files, for search."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from moothall.application.messages.search import OutsideDecision
from moothall.application.ports.search import (
    Listing,
    Ranks,
    SearchField,
    SearchFilter,
    SearchIndex,
    WordIndex,
)
from moothall.application.ports.store import Store
from moothall.application.timestamps import moment
from moothall.domain.search.relevance import ANNOTATIONS
from moothall.domain.search.words import index_words


class _Entry(NamedTuple):
    listing: Listing
    texts: Mapping[str, Sequence[str]]


class FileIndex:
    """An immutable index of outside decisions, matched against one state of the log.

    A decision that is not in the log has a negative key. One that is shares its debate's key and
    adds only annotations, so an edited or stale copy cannot override the record.
    """

    def __init__(
        self,
        decisions: Sequence[OutsideDecision],
        log: SearchIndex,
        store: Store,
        before: "FileIndex | None",
    ) -> None:
        self._made_from = (list(decisions), log.version())
        self.alone: dict[int, OutsideDecision] = {}
        self.files: dict[int, str] = {}
        self._entries: dict[int, _Entry] = {}
        known = log.listings({name for d in decisions for name in (d.stream, d.id)})
        for decision in decisions:
            name = decision.stream if decision.stream in known else decision.id
            if name not in known:
                self._stand_alone(decision)
            elif listing := known[name]:
                self._annotate(listing, decision)
        self.words: WordIndex = (
            before.words
            if before and before._entries == self._entries
            else store.index_of((e.listing, _fields(e.texts)) for e in self._entries.values())
        )

    def is_current(self, decisions: Sequence[OutsideDecision], log: SearchIndex) -> bool:
        return self._made_from == (list(decisions), log.version())

    def beside(self, log: SearchIndex) -> Ranks:
        return _CombinedIndex(log, self) if self._entries else log

    def locate(self, key: int, field: str, term: str) -> tuple[str, str] | None:
        """The first text in these files that matches, and the stored word that does."""
        if key not in self._entries or not self.words.strengths(field, term, SearchFilter(), [key]):
            return None
        place, word = self.words.locate(key, field, term)
        return self._entries[key].texts[field][int(place)], word

    def _stand_alone(self, decision: OutsideDecision) -> None:
        key, decided_at = -1 - len(self.alone), None
        with suppress(ValueError):
            decided_at = moment(decision.decided_at)
        self.alone[key], self.files[key] = decision, decision.file
        self._entries[key] = _Entry(Listing(key, decision.status, None, decided_at), decision.texts)

    def _annotate(self, listing: Listing, decision: OutsideDecision) -> None:
        self.files.setdefault(listing.key, decision.file)
        if any(field in decision.texts for field in ANNOTATIONS):
            held = self._entries.get(listing.key, _Entry(listing, {})).texts
            texts = {f: [*held.get(f, ()), *decision.texts.get(f, ())] for f in ANNOTATIONS}
            self._entries[listing.key] = _Entry(listing, texts)


class _CombinedIndex:
    """The log and the files as one index, so that a word's rarity is measured across both."""

    def __init__(self, log: SearchIndex, files: FileIndex) -> None:
        self._log, self._files = log, files

    def size(self) -> int:
        return self._log.size() + len(self._files.alone)

    def count(self, field: str, term: str) -> int:
        return self._log.count(field, term) + self._files.words.count(field, term)

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> Iterable[tuple[int, float]]:
        found = dict(self._log.strengths(field, term, only, among))
        for key, strength in self._files.words.strengths(field, term, only, among):
            found[key] = max(strength, found.get(key, 0))
        return found.items()


def _fields(texts: Mapping[str, Sequence[str]]) -> dict[str, SearchField]:
    """A text's source is its place in its field."""
    return {
        field: SearchField("\n".join(map(index_words, held)), " ".join(map(str, range(len(held)))))
        for field, held in texts.items()
        if held
    }
