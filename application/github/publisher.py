"""GitHub sync, ratify and interject. Each is safe to repeat; no request is in a transaction."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from moothall.application.github.debate_log import DebateLog
from moothall.application.github.ratify import Ratifier
from moothall.application.github.sync import Sync
from moothall.application.messages import github as messages
from moothall.application.messages.caller import Caller
from moothall.application.ports.github import Connect, Session, Wording
from moothall.application.ports.runs import RunLocks
from moothall.application.ports.store import Store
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
        debate_log, target = DebateLog(self._store, command.id, caller), command.target
        with self._locked_session(debate_log) as github:
            return Sync(debate_log, github, self._wording, target).run()

    def ratify(self, command: messages.RatifyDebate, caller: Caller) -> messages.Ratified:
        debate_log = DebateLog(self._store, command.id, caller)
        with self._locked_session(debate_log) as github:
            return Ratifier(debate_log, github.repository(command.repo), self._wording).run(command)

    def interject(self, command: messages.InterjectComment, caller: Caller) -> messages.Interjected:
        """Takes no lock: it writes nothing to GitHub, and the transaction checks again."""
        debate_log, target = DebateLog(self._store, command.id, caller), command.target
        comment_id = command.comment_id
        result = partial(messages.Interjected, id=command.id, comment_id=comment_id)
        try:
            debate_log.read(partial(check_wanted, target=target, comment_id=comment_id))
            with self._connect() as github:
                said = github.comments(target).get(comment_id)
            taken = debate_log.change(
                lambda draft: take_comment(
                    draft, target, comment_id, said.body, said.author, said.reply_to
                )
            )
        except AlreadyExists:
            return result(status="already_processed")
        return result(status="injected", injection_type=taken.injection_type, author=said.author)

    @contextmanager
    def _locked_session(self, debate_log: DebateLog) -> Iterator[Session]:
        """Connect under the debate's GitHub lock, since GitHub cannot refuse a duplicate."""
        deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
        with ExitStack() as held:
            while True:
                try:
                    held.enter_context(self._locks.hold(f"{debate_log.stream}.github"))
                    break
                except Conflict:
                    if time.monotonic() > deadline:
                        raise Conflict("The debate is still being sent to GitHub.") from None
                    time.sleep(_LOCK_POLL_SECONDS)
            yield held.enter_context(self._connect())
