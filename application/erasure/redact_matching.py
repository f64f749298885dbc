"""Finding every text that holds some words, in any debate, and erasing them all at once."""

from collections import defaultdict
from collections.abc import Iterator

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import Match, Matches, RedactMatching
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate
from moothall.domain.rules import moderation
from moothall.domain.rules.erasure_scope import Phrase, out_of_reach, places_of


class Matcher:
    def __init__(self, store: Store, cleanup: Cleanup) -> None:
        self._store = store
        self._cleanup = cleanup

    def execute(self, command: RedactMatching, caller: Caller) -> Matches:
        if not command.erase:
            with self._store.reading() as snapshot:
                return _report(snapshot, list(_search(snapshot, command)), [])
        assert command.reason is not None
        with self._store.writing() as tx:  # the search too, so that no new quotation slips by
            found, erased = list(_search(tx, command)), list[str]()
            for debate, commitments in found:
                draft = unit_of_work.begin(tx, debate.stream, debate, caller.actor)
                targets = moderation.texts_committed_as(debate, commitments)
                moderation.redact(draft, targets, command.reason)
                pending_work.record_pending(tx, draft)
                unit_of_work.save(tx, draft, debate.stream)
                erased += sorted(draft.debate.erased - debate.erased)
            report = _report(tx, found, erased)
        for debate, _ in found:
            log.info("command", command=type(command).__name__, debate=debate.stream)
        return report.model_copy(update={"swept": self._cleanup.sweep_for(caller)})


def _search(snapshot: Snapshot, command: RedactMatching) -> Iterator[tuple[Debate, set[str]]]:
    only = load(snapshot, command.id).stream if command.id else None
    phrase, holding = Phrase(command.text), defaultdict(set)
    for stream, commitment, body in snapshot.ledger.every_text(only):
        if phrase.is_in(body):
            holding[stream].add(commitment)
    for stream, commitments in holding.items():
        yield load(snapshot, stream), commitments


def _report(snapshot: Snapshot, found: list[tuple[Debate, set[str]]], erased: list[str]) -> Matches:
    matches, beyond = [], []
    for debate, commitments in found:
        known_as = id_of(snapshot, debate)
        matches += [
            Match(id=known_as, stream=debate.stream, **place._asdict())
            for place in places_of(debate, commitments)
        ]
        beyond += out_of_reach(debate)
    return Matches(
        matches=matches, erased=erased, swept=None, out_of_reach=list(dict.fromkeys(beyond))
    )
