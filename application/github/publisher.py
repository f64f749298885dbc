"""The three uses of GitHub. Each is safe to repeat, and makes no request inside a transaction."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from moothall.application.commands import Caller
from moothall.application.github import messages
from moothall.application.github.journal import Journal
from moothall.application.github.ports import Connect, Session, Wording
from moothall.application.github.ratifying import Ratifier
from moothall.application.github.syncing import Sync
from moothall.application.ports import RunLocks, Store
from moothall.domain.errors import AlreadyExists, Conflict
from moothall.domain.github.comments import check_wanted, take_comment

LOCK_PATIENCE_SECONDS = 60.0
_LOCK_POLL_SECONDS = 0.05


class GitHub:
    def __init__(self, store: Store, locks: RunLocks, connect: Connect, wording: Wording) -> None:
        self._store = store
        self._locks = locks
        self._connect = connect
        self._wording = wording

    def sync(self, command: messages.SyncDebate, caller: Caller) -> messages.Synced:
        journal, target = Journal(self._store, command.id, caller), command.target
        with self._alone(journal) as github:
            return Sync(journal, github, self._wording, target).run()

    def ratify(self, command: messages.RatifyDebate, caller: Caller) -> messages.Ratified:
        journal = Journal(self._store, command.id, caller)
        with self._alone(journal) as github:
            return Ratifier(journal, github.repository(command.repo), self._wording).run(command)

    def interject(self, command: messages.InterjectComment, caller: Caller) -> messages.Interjected:
        """Takes no lock: it writes nothing to GitHub, and the transaction checks again."""
        journal, target = Journal(self._store, command.id, caller), command.target
        comment_id = command.comment_id
        result = partial(messages.Interjected, id=command.id, comment_id=comment_id)
        try:
            journal.read(partial(check_wanted, target=target, comment_id=comment_id))
            with self._connect() as github:
                said = github.comments(target).get(comment_id)
            taken = journal.change(
                lambda draft: take_comment(
                    draft, target, comment_id, said.body, said.author, said.reply_to
                )
            )
        except AlreadyExists:
            return result(status="already_processed")
        return result(status="injected", injection_type=taken.injection_type, author=said.author)

    @contextmanager
    def _alone(self, journal: Journal) -> Iterator[Session]:
        """GitHub cannot refuse a duplicate, so one process at a time writes for a debate."""
        deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
        with ExitStack() as held:
            while True:
                try:
                    held.enter_context(self._locks.hold(f"{journal.stream}.github"))
                    break
                except Conflict:
                    if time.monotonic() > deadline:
                        raise Conflict("The debate is still being sent to GitHub.") from None
                    time.sleep(_LOCK_POLL_SECONDS)
            yield held.enter_context(self._connect())
