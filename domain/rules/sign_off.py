"""People approving or rejecting a decision, and where that leaves it."""

from typing import Literal, NamedTuple

from moothall.domain.api_keys import ANONYMOUS
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Refused
from moothall.domain.events import SignedOff, SignOffVerdict
from moothall.domain.lifecycle import Status

SignOffState = Literal["pending", "approved", "rejected"]


class Standing(NamedTuple):
    state: SignOffState
    required: int
    approvals: int
    """Those that count."""


def sign_off(draft: Draft, verdict: SignOffVerdict, note: str | None) -> None:
    debate = draft.debate
    if debate.deleted or debate.expired_at:
        raise Refused("The debate's texts have been erased, so there is nothing to sign off.")
    if debate.status is not Status.DECIDED:
        raise Refused(f"Only a decided debate can be signed off; this one is {debate.status}.")
    if draft.actor.name == ANONYMOUS:
        raise Refused("A sign-off needs a name: make an API key for each person, or sign in.")
    draft.record(SignedOff(verdict=verdict, note=draft.keep(note) if note else None))


def counts(debate: Debate, signer: str) -> bool:
    """Where approvals are required, the asker's own is recorded but is not one of them."""
    return not debate.opened.approvals or signer.casefold() != debate.asker.casefold()


def standing_of(debate: Debate) -> Standing | None:
    """None if nobody has signed and nobody need. One rejection outweighs any approvals."""
    required, concluded = debate.opened.approvals or 0, debate.conclusion
    decided = concluded is not None and concluded.event.status is Status.DECIDED
    if not decided or not (debate.sign_offs or (required and not debate.answer_key)):
        return None
    approvals = sum(
        each.event.verdict == "approved" and counts(debate, each.actor.name)
        for each in debate.sign_offs
    )
    if any(each.event.verdict == "rejected" for each in debate.sign_offs):
        return Standing("rejected", required, approvals)
    return Standing("approved" if approvals >= required else "pending", required, approvals)


def awaits_sign_off(debate: Debate) -> bool:
    gone = debate.deleted or debate.expired_at or debate.superseded_by
    standing = standing_of(debate) if debate.status is Status.DECIDED and not gone else None
    return standing is not None and standing.state == "pending"
