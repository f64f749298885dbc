"""Finding every text that holds some words, in any debate, and erasing them."""

from functools import partial

from moothall.application.erasure.cleanup import Cleanup
from moothall.application.erasure.lasting_names import in_words, names_holding
from moothall.application.erasure.text_search import TextSearch
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import Matches, RedactMatching
from moothall.application.ports.store import Store
from moothall.application.projections.catch_up import in_batches
from moothall.application.read_models.loading import load
from moothall.domain.rules import moderation
from moothall.domain.search.phrase import Phrase


class Matcher:
    def __init__(self, store: Store, cleanup: Cleanup) -> None:
        self._store = store
        self._cleanup = cleanup

    def execute(self, command: RedactMatching, caller: Caller) -> Matches:
        """The long search keeps no writer waiting, and nor does erasing in many debates."""
        phrase = Phrase(command.text)
        with self._store.reading() as snapshot:
            snapshot.within = caller.within_named(command)
            debate = load(snapshot, command.id) if command.id else None
            if debate and command.erase:
                moderation.require_no_hold(debate)
            search = TextSearch(snapshot, phrase.is_in, debate.stream if debate else None)
            named = names_holding(snapshot, phrase.is_in, search.only)
            while not command.erase and search.found:
                search.take_next(snapshot)
        if command.erase and command.reason:
            in_batches(
                self._store, partial(search.erase_next, reason=command.reason, caller=caller)
            )
        with self._store.reading() as snapshot:
            beyond = in_words(snapshot, named)
        return Matches(
            matches=search.matches,
            erased=search.erased,
            swept=self._cleanup.sweep_for(caller) if command.erase else None,
            out_of_reach=[*beyond, *search.copies],
            held=list(search.held.values()),
        )
