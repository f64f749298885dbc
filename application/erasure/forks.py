"""The copies of an erased text that forks hold: naming them, or erasing them too."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.messages.views import ForkCopy
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events.fields import Actor
from moothall.domain.rules import moderation
from moothall.domain.rules.fork import copies_in
from moothall.domain.texts import TextRef


def forks_holding(snapshot: Snapshot, debate: Debate, texts: Sequence[TextRef]) -> list[ForkCopy]:
    return [
        ForkCopy(id=id_of(snapshot, fork), stream=fork.stream, erased=False)
        for fork, _ in _copies(snapshot, debate, texts)
    ]


def erase_in_forks(
    tx: Transaction, debate: Debate, texts: Sequence[TextRef], reason: str, actor: Actor
) -> list[ForkCopy]:
    done = []
    for fork, copies in list(_copies(tx, debate, texts)):
        draft = unit_of_work.begin(tx, fork.stream, fork, actor)
        moderation.redact_copies(draft, copies, reason)
        pending_work.record_pending(tx, draft)
        unit_of_work.save(tx, draft, fork.stream)
        done.append(ForkCopy(id=id_of(tx, fork), stream=fork.stream, erased=True))
    return done


def origin_holding(snapshot: Snapshot, debate: Debate, texts: Sequence[TextRef]) -> list[str]:
    """A sentence, if this is a fork whose origin still has any of these texts."""
    if debate.forked:
        with suppress(Damaged):
            if origin := snapshot.load(debate.forked.event.origin):
                gone = set(texts)
                held = {name for name, copy in copies_in(debate, origin).items() if copy in gone}
                if held - origin.erased:
                    return [
                        f"{id_of(snapshot, origin)}, which this was forked from; redact it too."
                    ]
    return []


def _copies(
    snapshot: Snapshot, debate: Debate, texts: Sequence[TextRef]
) -> Iterator[tuple[Debate, list[TextRef]]]:
    """Forks of forks too, even where the one between has lost its own copy."""
    origins = [(debate, texts)]
    while origins:
        origin, originals = origins.pop()
        for fork in _forks_of(snapshot, origin):
            own = copies_in(fork, origin)
            if copies := [own[ref.commitment] for ref in originals if ref.commitment in own]:
                origins.append((fork, moderation.with_copies(fork, copies)))
                if moderation.erased_with(fork, copies):
                    yield fork, copies


def _forks_of(snapshot: Snapshot, origin: Debate) -> Iterator[Debate]:
    for stream in snapshot.forks(origin.stream):
        with suppress(Damaged):  # it must not hold up the erasure in its origin
            yield load(snapshot, stream)
