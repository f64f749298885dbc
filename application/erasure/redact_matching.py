"""Finding every text that holds some words, in any debate, and erasing them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.erasure.follow_ups import erase_in_follow_ups
from moothall.application.erasure.forks import Copies, unreadable
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import Match, Matches, RedactMatching
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.projections.catch_up import in_batches
from moothall.application.read_models.loading import id_of, load
from moothall.domain.errors import Damaged
from moothall.domain.events import DebateOpened, Event, TurnRecorded
from moothall.domain.events.agent import AgentChanged, AgentRegistered
from moothall.domain.events.envelope import Envelope, unseal
from moothall.domain.rules import moderation
from moothall.domain.rules.erasure_scope import out_of_reach, places_of
from moothall.domain.search.phrase import Phrase

_EVENTS_AT_ONCE = 2_000


class Matcher:
    def __init__(self, store: Store, cleanup: Cleanup) -> None:
        self._store = store
        self._cleanup = cleanup

    def execute(self, command: RedactMatching, caller: Caller) -> Matches:
        """The long search keeps no writer waiting, and nor does erasing in many debates."""
        with self._store.reading() as snapshot:
            search = _Search(snapshot, command)
            named = _names_holding(snapshot, search.phrase, search.only)
            while not command.erase and search.found:
                search.take_next(snapshot)
        if command.erase:
            in_batches(self._store, partial(search.erase_next, caller=caller))
        with self._store.reading() as snapshot:
            beyond = [
                f"The name '{name}', of {whose}{_place_of(snapshot, stream)}: "
                "such names are in the events for good."
                for stream, name, whose in named
            ]
        return Matches(
            matches=search.matches,
            erased=search.erased,
            swept=self._cleanup.sweep_for(caller) if command.erase else None,
            out_of_reach=[*beyond, *search.copies],
        )


class _Search:
    def __init__(self, snapshot: Snapshot, command: RedactMatching) -> None:
        self.only = load(snapshot, command.id).stream if command.id else None
        self.phrase, self._reason = Phrase(command.text), command.reason
        self.found: dict[str, set[str]] = defaultdict(set)
        """By stream, the commitments that are still to be dealt with."""
        self.matches: list[Match] = []
        self.erased: list[str] = []
        self.copies: dict[str, None] = {}
        self._searched_to = 0
        self._look(snapshot)

    def _look(self, snapshot: Snapshot) -> None:
        for stream, commitment, body in snapshot.ledger.every_text(self.only, self._searched_to):
            if self.phrase.is_in(str(body)):  # a damaged row may hold bytes
                self.found[stream].add(commitment)
        self._searched_to = snapshot.log.length()

    def take_next(self, snapshot: Snapshot) -> list[Match]:
        stream = next(iter(self.found))
        commitments = self.found.pop(stream)
        try:
            debate = load(snapshot, stream)
        except Damaged:  # it must not hold up the erasure in the others
            self.copies[unreadable(snapshot, stream)] = None
            return []
        if self.only:
            copies = Copies(snapshot, debate, commitments)
            forks = (f"{fork.id}, a fork of this; redact it too." for fork in copies.in_forks())
            self.copies |= dict.fromkeys([*forks, *copies.out_of_reach()])
        places = places_of(debate, commitments - debate.erased)
        known_as = id_of(snapshot, debate)
        matches = [Match(id=known_as, stream=stream, **place._asdict()) for place in places]
        self.matches += matches
        self.copies |= dict.fromkeys(out_of_reach(debate) if matches else ())
        return matches

    def erase_next(self, tx: Transaction, caller: Caller) -> bool:
        """False once nothing is left, under the write lock, so that no new quotation slips by."""
        if self._searched_to < tx.log.length():
            self._look(tx)
        if self.found and (matches := self.take_next(tx)):
            assert self._reason is not None
            debate = load(tx, stream := matches[0].stream)
            draft = unit_of_work.begin(tx, stream, debate, caller.actor)
            targets = moderation.texts_committed_as(debate, {m.commitment for m in matches})
            moderation.redact(draft, targets, self._reason)
            pending_work.record_pending(tx, draft)
            unit_of_work.save(tx, draft, stream)
            damaged = erase_in_follow_ups(tx, draft.debate, caller.actor).damaged
            self.copies |= dict.fromkeys(unreadable(tx, each) for each in damaged)
            self.erased += sorted(draft.debate.erased - debate.erased)
            self._searched_to = tx.log.length()
            if debate.opened.id.commitment in draft.debate.erased:  # the answer must not repeat it
                self.matches[-len(matches) :] = [
                    m.model_copy(update={"id": stream}) for m in matches
                ]
            log.info("command", command=RedactMatching.__name__, debate=stream)
        return bool(self.found)


def _names_holding(
    snapshot: Snapshot, phrase: Phrase, only: str | None
) -> list[tuple[str, str, str]]:
    """The stream, the name and whose it is, for each seat, actor or agent that is so called."""
    holds, found = cache(phrase.is_in), dict[tuple[str, str, str], None]()
    for envelope in snapshot.history(only) if only else _every_event(snapshot):
        names = {envelope.actor.name: "an actor"}
        if isinstance(event := envelope.event, DebateOpened):
            names |= {holder.seat: "a seat" for holder in event.holders}
        elif isinstance(event, TurnRecorded):  # on an open floor, a speaker may take any name
            names[event.seat] = "a seat"
        elif isinstance(event, AgentRegistered | AgentChanged):
            names[event.profile.name] = "an agent"
        found |= {(envelope.stream, n, whose): None for n, whose in names.items() if holds(n)}
    return list(found)


def _place_of(snapshot: Snapshot, stream: str) -> str:
    row = snapshot.state(stream)
    return f" in {row.name or stream}" if row else ""


def _every_event(snapshot: Snapshot) -> Iterator[Envelope[Event]]:
    position = 0
    while batch := snapshot.log.select_notifications(position + 1, _EVENTS_AT_ONCE):
        position = batch[-1].id
        for each in batch:
            with suppress(Damaged):  # one damaged debate must not hold up an erasure in the others
                yield unseal(each.state)
