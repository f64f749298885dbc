"""Keeping texts and letting them go: legal holds, and expiry under a workspace's policy."""

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.events import DebateExpired, HoldPlaced, HoldReleased
from moothall.domain.rules import moderation

EXPIRED = "Erased under the workspace's retention policy."


def place_hold(draft: Draft, reason: str) -> None:
    debate = draft.debate
    if debate.expired_at or debate.deleted:
        what = "expired" if debate.expired_at else "was deleted"
        raise Refused(f"The hold came too late: the debate {what}, and its texts are erased.")
    draft.record(HoldPlaced(reason=draft.keep(reason)))


def release_hold(draft: Draft, hold: int | None, reason: str) -> None:
    """`hold` may be left out while there is only one."""
    standing = [each.seq for each in draft.debate.holds]
    if not standing:
        raise Refused("The debate is under no hold.")
    if hold is None and len(standing) == 1:
        hold = standing[0]
    if hold not in standing:
        numbers = ", ".join(map(str, standing))
        raise InvalidInput(f"Say which hold to release, by its number: {numbers}.")
    draft.record(HoldReleased(hold=hold, reason=draft.keep(reason)))


def expires_from(debate: Debate) -> str | None:
    """When the debate first ended. None if it has not, or has nothing left to expire."""
    end = debate.conclusion or debate.force_close
    return end.at if end and not (debate.expired_at or debate.deleted) else None


def expire(draft: Draft, erase_after: int) -> None:
    if expires_from(draft.debate) is None:
        raise Refused("Only a debate that has ended can expire, and only once.")
    moderation.require_no_hold(draft.debate)
    draft.record(DebateExpired(erase_after=erase_after))
    moderation.redact_all(draft, EXPIRED)
