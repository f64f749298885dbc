"""Turning commitments into words, for a view."""

from collections.abc import Collection, Iterable
from typing import Any

from pydantic import BaseModel

from moothall.application.ports.store import Snapshot
from moothall.application.read_models.directory import shown_name
from moothall.application.read_models.documents import RedactionEntry
from moothall.domain.debate.options import erased_option
from moothall.domain.events import TextsRedacted
from moothall.domain.events.fields import Actor
from moothall.domain.texts import ERASED, TextRef, commitments_in

MISSING = "[missing: run moothall verify]"


class Words:
    """The texts that some values point at, read in one query.

    A text that is gone reads as erased if it is among `erased`, and otherwise as missing. Without
    `erased`, it is taken to be erased.
    """

    def __init__(
        self, snapshot: Snapshot, stream: str, values: object, erased: Collection[str] | None = None
    ) -> None:
        self._bodies = snapshot.texts(stream, commitments_in(values))
        self._snapshot, self._erased = snapshot, erased

    def has_all(self, values: object) -> bool:
        return all(commitment in self._bodies for commitment in commitments_in(values))

    def of(self, ref: TextRef) -> str:
        erased = self._erased is None or ref.commitment in self._erased
        return self._bodies.get(ref.commitment, ERASED if erased else MISSING)

    def if_any(self, ref: TextRef | None) -> str | None:
        return self.of(ref) if ref else None

    def each(self, refs: Iterable[TextRef]) -> list[str]:
        return [self.of(ref) for ref in refs]

    def options(self, refs: Iterable[TextRef]) -> list[str]:
        """The options' names. Each erased one gets its own, so that they can be told apart."""
        return [erased_option(i) if o == ERASED else o for i, o in enumerate(self.each(refs))]

    def answers(self, refs: Iterable[TextRef] | None) -> list[str]:
        """Likewise the short answers."""
        given = enumerate(self.each(refs or ()), 1)
        return [f"[erased answer {n}]" if words == ERASED else words for n, words in given]

    def name(self, actor: str) -> str:
        return shown_name(self._snapshot, actor)

    def actor(self, actor: Actor) -> Actor:
        return actor.model_copy(update={"name": self.name(actor.name)})

    def fields(self, value: BaseModel, view: type[BaseModel]) -> dict[str, Any]:
        """The fields of `value` that `view` also has, in words."""
        return {name: self._worded(item) for name, item in value if name in view.model_fields}

    def _worded(self, item: object) -> object:
        if isinstance(item, tuple):
            return [self._worded(each) for each in item]
        if type(item) is Actor:
            return self.actor(item)
        return self.of(item) if type(item) is TextRef else item


def words_checked(snapshot: Snapshot, stream: str, values: object) -> Words:
    """A text that is gone reads as erased only if one of the debate's redactions says so."""
    words = Words(snapshot, stream, values, erased=())
    if words.has_all(values):
        return words
    rows = (row for row in snapshot.read_models(stream).entries if row.kind == TextsRedacted.type)
    return Words(
        snapshot, stream, values, {c for r in rows for c in RedactionEntry.read(r.doc).erased}
    )
