"""Posting a debate's turns to GitHub. If interrupted, the next sync checks before it posts."""

from moothall.application.github.debate_log import DebateLog
from moothall.application.messages.github import Synced
from moothall.application.messages.views import Turn
from moothall.application.ports.github import Session, Wording
from moothall.domain.errors import Forbidden, NotFound
from moothall.domain.events.github import CommentPosted, CommentRedacted
from moothall.domain.github.sync import Mirror, Target, is_erased, mirror_of, start_sync
from moothall.domain.texts import ERASED


class Sync:
    """The caller holds the debate's GitHub lock."""

    def __init__(
        self, debate_log: DebateLog, github: Session, wording: Wording, target: Target
    ) -> None:
        self._debate_log = debate_log
        self._github = github
        self._wording = wording
        self._target = target
        self._comments = github.comments(target)
        self._debate = debate_log.view()

    def run(self) -> Synced:
        before = self._mirror()
        before.require(self._target)
        if before.binding and before.binding.repo == ERASED:
            self._recognise(before)
        if before.in_doubt:
            self._recover(before)
        # Erasures go first, so that a failure to post cannot leave erased text on GitHub.
        redacted = self._redact()
        self._post()
        redacted += self._redact()  # any that was erased on its way there
        after = self._mirror()
        started = after.started if after.binding else None
        return Synced(
            id=self._debate.id,
            target_type=self._target.type,
            target_id=self._target.id,
            discussion_number=started.discussion_number if started else None,
            posted=len(after.comment_ids) - len(before.comment_ids),
            redacted=redacted,
            comment_ids=after.comment_ids,
        )

    def _recognise(self, mirror: Mirror) -> None:
        """Confirm a target whose name was erased, by finding the debate's comments on it."""
        if {comment.id for comment in self._comments.all()}.isdisjoint(mirror.comment_ids):
            raise NotFound(f"None of the debate's comments is on {self._target}.")

    def _recover(self, mirror: Mirror) -> None:
        """Record a comment that was posted but never acknowledged, if GitHub has it."""
        assert mirror.target is not None, "a sync was started"
        if mirror.target.repo == ERASED:
            return
        turn = self._turn(len(mirror.comment_ids))
        comments = self._github.comments(mirror.target)
        marked = (c for c in comments.all() if self._wording.is_marked(c.body, self._debate, turn))
        try:
            found = next(filter(comments.is_ours, marked), None)
        except (NotFound, Forbidden):
            if mirror.target.is_same(self._target):
                raise
            return  # a mistyped first target must not bind the debate permanently
        if found:
            blank = turn.erased and found.body == self._wording.comment(self._debate, turn)
            self._debate_log.record(
                CommentPosted(index=turn.index, comment_id=found.id, redacted=blank)
            )
            self._mirror().require(self._target)

    def _redact(self) -> int:
        mirror = self._mirror()
        if not mirror.stale:
            return 0
        # Only the list tells a deleted comment from one that this token may not see.
        present = {comment.id: comment for comment in self._comments.all()}
        for index in sorted(mirror.stale):
            if comment := present.get(mirror.comment_ids[index]):
                turn = self._turn(index)
                self._comments.edit(comment, self._wording.comment(self._debate, turn))
            self._debate_log.record(CommentRedacted(index=index))
        return len(mirror.stale)

    def _post(self) -> None:
        mirror, turns = self._mirror(), self._debate.turn_count
        if len(mirror.comment_ids) == turns:
            return
        started = mirror.started if mirror.target and mirror.target.is_same(self._target) else None
        if started is None or started.turns < turns:
            number = (started and started.discussion_number) or self._comments.discussion_number()
            self._debate_log.change(lambda draft: start_sync(draft, self._target, turns, number))
        for index in range(len(mirror.comment_ids), turns):
            turn = self._turn(index)
            posted = self._comments.post(self._wording.comment(self._debate, turn))
            self._debate_log.record(
                CommentPosted(index=index, comment_id=posted, redacted=turn.erased)
            )

    def _turn(self, index: int) -> Turn:
        """Read the turn afresh: it may have been erased while earlier ones were being sent."""
        erased = self._debate_log.read(lambda debate, _: is_erased(debate, index))
        if erased != self._debate.transcript[index].erased:
            self._debate = self._debate_log.view()
        return self._debate.transcript[index]

    def _mirror(self) -> Mirror:
        return self._debate_log.read(mirror_of)
