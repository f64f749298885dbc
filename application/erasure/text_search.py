"""Going through the texts that pass some test, debate by debate, to list them or erase them."""

from collections import defaultdict
from collections.abc import Callable

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.erasure.follow_ups import erase_in_follow_ups, held_back
from moothall.application.erasure.forks import Copies, unreadable
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import HeldBack, Match
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.rules import moderation
from moothall.domain.rules.erasure_scope import out_of_reach, places_of


class TextSearch:
    def __init__(
        self, snapshot: Snapshot, is_in: Callable[[str], bool], only: str | None = None
    ) -> None:
        """It keeps to the snapshot's workspaces, and to the debate `only` if that is given."""
        self.only, self._is_in, self._within = only, is_in, snapshot.within
        self.found: dict[str, set[str]] = defaultdict(set)
        """By stream, the commitments that are still to be dealt with."""
        self.matches: list[Match] = []
        self.erased: list[str] = []
        self.copies: dict[str, None] = {}
        self.held: dict[str, HeldBack] = {}
        self.kept: set[str] = set()
        """The commitments of the matches that a hold keeps."""
        self._searched_to = 0
        self._look(snapshot)

    def _look(self, snapshot: Snapshot) -> None:
        for stream, commitment, body in snapshot.ledger.every_text(self.only, self._searched_to):
            if self._is_in(str(body)):  # a damaged row may hold bytes
                self.found[stream].add(commitment)
        self._searched_to = snapshot.log.length()

    def take_next(self, snapshot: Snapshot) -> list[Match]:
        stream = next(iter(self.found))
        commitments = self.found.pop(stream) - self.kept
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
        self._note_holds(snapshot, debate, [match.commitment for match in matches])
        return matches

    def _note_holds(self, snapshot: Snapshot, debate: Debate, commitments: list[str]) -> None:
        """A follow-up's hold keeps only what it copied, so then each text is tried on its own."""

        def hold_on(some: list[str]) -> HeldBack | None:
            doomed = moderation.erased_with(debate, moderation.texts_committed_as(debate, some))
            return held_back(snapshot, debate, doomed)

        if commitments and (hold := hold_on(commitments)):
            self.held[debate.stream] = hold
            self.kept.update(each for each in commitments if debate.holds or hold_on([each]))

    def erase_next(self, tx: Transaction, reason: str, caller: Caller) -> bool:
        """False once nothing is left, under the write lock, so that no new quotation slips by."""
        tx.within = self._within
        if self._searched_to < tx.log.length():
            self._look(tx)
        matches = self.take_next(tx) if self.found else []
        if free := {match.commitment for match in matches} - self.kept:
            debate = load(tx, stream := matches[0].stream)
            draft = unit_of_work.begin(tx, stream, debate, caller.actor)
            moderation.redact(draft, moderation.texts_committed_as(debate, free), reason)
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
                if hold := self.held.get(stream):
                    self.held[stream] = hold.model_copy(update={"id": stream})
            log.info("command", command="RedactMatching", debate=stream)
        return bool(self.found)
