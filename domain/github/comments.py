"""Taking a comment from GitHub into a debate, once."""

from moothall.domain import lifecycle
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import AlreadyExists, InvalidInput
from moothall.domain.events import ContextInterjected, InjectionType
from moothall.domain.events.fields import Cognition
from moothall.domain.github.sync import NODE_ID, Mirror, Target, mirror_of
from moothall.domain.lifecycle import Trigger
from moothall.domain.parsing.cognition_checks import OWN
from moothall.domain.texts import Reader

_TYPES: dict[Cognition | None, InjectionType] = {
    Cognition.PATHOS: "pathos",
    Cognition.ETHOS: "ethos",
    Cognition.LOGOS: "logos",
}


def check_wanted(debate: Debate, read: Reader, target: Target, comment_id: str) -> Mirror:
    """Raises AlreadyExists for a comment that was taken before."""
    lifecycle.require(debate.status, Trigger.PROCEED)
    mirror = mirror_of(debate, read)
    mirror.require(target)
    if any(note.event.comment_id == comment_id for note in debate.interjections):
        raise AlreadyExists(f"The comment {comment_id} is already in the debate.")
    return mirror


def take_comment(
    draft: Draft,
    target: Target,
    comment_id: str,
    text: str,
    author: str | None,
    reply_to: str | None,
) -> ContextInterjected:
    """Record a comment as an interjection. A reply to Wind, Wall or Door is typed by cognition."""
    posted = check_wanted(draft.debate, draft.read, target, comment_id).comment_ids
    if not text.strip():
        raise InvalidInput(f"The comment {comment_id} is blank.")
    if not NODE_ID.fullmatch(comment_id):
        raise InvalidInput("A comment is named by its number or its node id.")
    turn = posted.index(reply_to) if reply_to in posted else None
    manner = None if turn is None else OWN.get(draft.debate.turns[turn].event.seat.casefold())
    event = ContextInterjected(
        text=draft.keep(text),
        comment_id=comment_id,
        author=draft.keep(author) if author else None,
        injection_type=_TYPES.get(manner, "general"),
        replied_to_turn=turn,
    )
    draft.record(event)
    return event
