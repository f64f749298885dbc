"""A debate's turns as comments: where they go, which are posted, and which are out of date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.events.github import CommentPosted, CommentRedacted, SyncStarted, TargetType
from moothall.domain.texts import ERASED, Reader

# Ids go into events, which can never be erased, and into URLs: so they have a strict shape.
NODE_ID = re.compile(r"[A-Za-z0-9_=+/-]{1,128}")
NUMBER = re.compile(r"[1-9][0-9]{0,18}")


@dataclass(frozen=True)
class Target:
    repo: str
    type: TargetType
    id: str

    def __post_init__(self) -> None:
        if self.type == "issue" and not NUMBER.fullmatch(self.id):
            raise InvalidInput("An issue is named by its number, such as 42.")
        if not NODE_ID.fullmatch(self.id):
            raise InvalidInput("A discussion is named by its node id, which begins with D_.")

    def __str__(self) -> str:
        return f"{self.type} {self.id} of {self.repo}"

    def is_same(self, other: "Target") -> bool:
        """GitHub ignores the letter case of a repository's name, but not of an id."""
        return (self.repo.lower(), self.type, self.id) == (other.repo.lower(), other.type, other.id)


@dataclass
class Mirror:
    """The GitHub comments that the log records for a debate."""

    started: SyncStarted | None = None
    target: Target | None = None
    comment_ids: list[str] = field(default_factory=list)
    """By turn, since turns are posted in order."""
    stale: set[int] = field(default_factory=set)
    """Erased turns whose comments still show their words."""

    @property
    def binding(self) -> Target | None:
        return self.target if self.comment_ids else None

    @property
    def in_doubt(self) -> bool:
        """Whether a sync stopped early, so that the next turn's comment may exist unrecorded."""
        return self.started is not None and self.started.turns > len(self.comment_ids)

    def require(self, target: Target) -> None:
        """Refuse any target but the bound one. An erased repository name matches any repository.

        Otherwise the comments of erased turns could not be reached.
        """
        if self.binding and self.binding.repo == ERASED:
            target = replace(target, repo=ERASED)
        if self.binding and not self.binding.is_same(target):
            raise Refused(f"The debate is bound to {self.binding}, and cannot use another.")


def mirror_of(debate: Debate, read: Reader) -> Mirror:
    """Built from the history on demand, so that it adds no cost to taking a turn."""
    mirror = Mirror()
    for envelope in debate.history:
        match event := envelope.event:
            case SyncStarted():
                mirror.started = event
            case CommentPosted():
                mirror.comment_ids.append(event.comment_id)
                if is_erased(debate, event.index) and not event.redacted:
                    mirror.stale.add(event.index)
            case CommentRedacted():
                mirror.stale.discard(event.index)
    if started := mirror.started:
        repo = read([started.repo]).get(started.repo.commitment, ERASED)
        mirror.target = Target(repo, started.target_type, started.target_id)
    return mirror


def is_erased(debate: Debate, index: int) -> bool:
    return debate.turns[index].event.speech.commitment in debate.erased


def start_sync(draft: Draft, target: Target, turns: int, discussion_number: int | None) -> None:
    mirror = mirror_of(draft.debate, draft.read)
    mirror.require(target)
    bound = mirror.started if mirror.binding else None
    draft.record(
        SyncStarted(
            repo=bound.repo if bound else draft.keep(target.repo),
            target_type=target.type,
            target_id=target.id,
            discussion_number=discussion_number,
            turns=turns,
        )
    )


def adopt_binding(
    draft: Draft,
    *,
    repo: str,
    target_type: str,
    target_id: str,
    comment_ids: Sequence[str],
    discussion_number: int | None = None,
) -> None:
    """Record comments that another program posted, one for each turn from the first.

    Call it after the turns, in any status. With no comments it binds nothing, as a sync would not.
    """
    if target_type not in ("discussion", "issue"):
        raise InvalidInput("A debate can be bound only to a discussion or an issue.")
    target = Target(repo, "issue" if target_type == "issue" else "discussion", target_id)
    if len(comment_ids) > len(draft.debate.turns) or not all(map(NODE_ID.fullmatch, comment_ids)):
        raise InvalidInput("A binding's comments must be node ids, at most one for each turn.")
    if mirror_of(draft.debate, draft.read).binding:
        raise Refused("The debate is already bound.")
    if comment_ids:
        start_sync(draft, target, len(comment_ids), discussion_number)
    for index, comment_id in enumerate(comment_ids):
        draft.record(CommentPosted(index=index, comment_id=comment_id))
