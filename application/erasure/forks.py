"""The copies of an erased text that related debates hold: naming them, or erasing them too."""

from collections.abc import Collection, Iterator

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.erasure.follow_ups import erase_in_follow_ups
from moothall.application.messages.views import ForkCopy
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged, Held, NotFound
from moothall.domain.events.fields import Actor
from moothall.domain.rules import moderation
from moothall.domain.rules.fork import ERASED_IN_ORIGIN, copies_in
from moothall.domain.texts import TextRef

_Copied = tuple[Debate, list[TextRef]]
"""A debate, and its own copies of the texts."""


def unreadable(snapshot: Snapshot, stream: str) -> str:
    row = snapshot.state(stream)
    return (
        f"{(row and row.name) or stream}, whose record or origin is damaged; run `moothall verify`."
    )


class Copies:
    """Found before anything is erased. One that lost its own copy may have a fork that did not."""

    def __init__(self, snapshot: Snapshot, debate: Debate, commitments: Collection[str]) -> None:
        self._snapshot = snapshot
        self._damaged: dict[str, None] = {}
        self.follow_ups: list[str] = []
        texts = [ref for ref in moderation.every_text(debate) if ref.commitment in commitments]
        self.forks = list(self._below((debate, texts)))
        near = {debate.stream, *(fork.stream for fork, _ in self.forks)}
        self._elsewhere = [
            other
            for origin in self._above((debate, texts))
            for other, copies in (origin, *self._below(origin))
            if other.stream not in near and moderation.erased_with(other, copies)
        ]

    def in_forks(self, *, erased: bool = False) -> list[ForkCopy]:
        return [
            ForkCopy(id=id_of(self._snapshot, fork), stream=fork.stream, erased=erased)
            for fork, _ in self.forks
        ]

    def erase_in_forks(self, tx: Transaction, actor: Actor) -> list[ForkCopy]:
        """With a stock reason, since the caller's own may repeat the words."""
        for fork, copies in self.forks:
            if fork.holds:
                raise Held(
                    f"The fork {id_of(tx, fork)} is under a legal hold, so nothing was erased."
                )
            draft = unit_of_work.begin(tx, fork.stream, fork, actor)
            moderation.redact_copies(draft, copies, ERASED_IN_ORIGIN)
            pending_work.record_pending(tx, draft)
            unit_of_work.save(tx, draft, fork.stream)
            self.erase_in_follow_ups(tx, draft.debate, actor)
        return self.in_forks(erased=True)

    def erase_in_follow_ups(self, tx: Transaction, debate: Debate, actor: Actor) -> None:
        reached = erase_in_follow_ups(tx, debate, actor)
        self.follow_ups += reached.erased_in
        self._damaged |= dict.fromkeys(reached.damaged)

    def out_of_reach(self) -> list[str]:
        ids = dict.fromkeys(id_of(self._snapshot, other) for other in self._elsewhere)
        return [
            *(f"{name}, which this was forked from or with; redact it too." for name in ids),
            *(unreadable(self._snapshot, stream) for stream in self._damaged),
        ]

    def _below(self, top: _Copied) -> Iterator[_Copied]:
        origins = [top]
        while origins:
            origin, originals = origins.pop()
            for fork in filter(None, map(self._load, self._snapshot.forks(origin.stream))):
                own = copies_in(fork, origin)
                if copies := [own[ref.commitment] for ref in originals if ref.commitment in own]:
                    origins.append((fork, moderation.with_copies(fork, copies)))
                    if moderation.erased_with(fork, copies):
                        yield fork, copies

    def _above(self, start: _Copied) -> Iterator[_Copied]:
        debate, texts = start
        while texts and debate.forked and (origin := self._load(debate.forked.event.origin)):
            own, gone = copies_in(debate, origin), set(texts)
            texts = [r for r in moderation.every_text(origin) if own.get(r.commitment) in gone]
            yield (debate := origin), texts

    def _load(self, stream: str) -> Debate | None:
        """A damaged debate must not hold up the erasure in another."""
        try:
            return load(self._snapshot, stream)
        except (Damaged, NotFound):
            self._damaged[stream] = None
            for fork in self._snapshot.forks(stream):  # what they copied can no longer be told
                self._damaged[fork] = None
            return None
