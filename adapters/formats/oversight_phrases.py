"""Plain-text phrases for sign-off, holds, expiry, owned seats and access, shared by every view."""

from collections.abc import Mapping

from moothall.adapters.formats.phrases import counted, day, some_of
from moothall.application.messages.views import (
    DebateSummary,
    DebateView,
    Decision,
    Intervention,
    Signature,
    SignOffs,
)
from moothall.application.messages.workspaces import WorkspaceView
from moothall.application.timestamps import NEVER
from moothall.domain.lifecycle import Status
from moothall.domain.scopes import Scope
from moothall.domain.values import WHOLE_STORE

SIGN_OFF_MARKS = {
    "pending": "awaits sign-off",
    "approved": "signed off",
    "rejected": "rejected at sign-off",
}
# A row does not say whether its debate has expired, and then it awaits nothing.
SIGN_OFF_IN_A_ROW = SIGN_OFF_MARKS | {"pending": "not signed off"}


def sign_off_line(sign_off: SignOffs) -> str:
    """Where the decision stands."""
    if sign_off.state == "rejected":
        against = [each.actor.name for each in sign_off.signatures if each.verdict == "rejected"]
        return f"Rejected at sign-off by {some_of(against)}."
    needed = f"{sign_off.approvals:,} of {counted(sign_off.required, 'required approval')}"
    if sign_off.state == "pending":
        return f"Sign-off is pending, with {needed}."
    if sign_off.approvals == sign_off.required:
        return f"Signed off, with {needed}."
    return f"Signed off, with {counted(sign_off.approvals, 'approval')}."


def sign_off_notice(debate: DebateView) -> str | None:
    """None if nobody has signed and nobody need."""
    if not (sign_off := debate.decision and debate.decision.sign_off):
        return None
    if sign_off.state == "pending" and (debate.expired_at or debate.deleted or not _stands(debate)):
        return "It was not signed off."
    return sign_off_line(sign_off)


def _stands(debate: DebateSummary) -> bool:
    return debate.status is Status.DECIDED and not debate.superseded_by


def signature_lines(decision: Decision) -> list[str]:
    return list(map(signature_line, decision.sign_off.signatures)) if decision.sign_off else []


def signature_line(signature: Signature) -> str:
    said = f"{signature.actor.name} {signature.verdict} on {day(signature.at)}"
    if signature.verdict == "approved" and not signature.counts:
        said += " (the asker, so not counted)"
    return f"{said}: {signature.note}" if signature.note else f"{said}."


def hold_line(hold: Intervention) -> str:
    placed = f"placed by {hold.actor.name} on {day(hold.at)}"
    return f"Under legal hold {hold.seq}, {placed}: {hold.reason}"


def expired_notice(at: str) -> str:
    return f"This debate expired on {day(at)}: its workspace's retention policy erased its texts."


def hidden_notice(seats: list[str]) -> str:
    return f"The blind replies of {some_of(seats)} are left out until you have given your own."


def oversight_notices(debate: DebateView) -> list[str]:
    """Its holds, its expiry, and what this reader is not shown yet."""
    return [
        *map(hold_line, debate.holds),
        *([expired_notice(debate.expired_at)] if debate.expired_at else []),
        *([hidden_notice(debate.hidden_seats)] if debate.hidden_seats else []),
    ]


def oversight_marks(debate: DebateSummary) -> list[str]:
    """For a row of a listing."""
    signed = [SIGN_OFF_IN_A_ROW[debate.sign_off]] if debate.sign_off and _stands(debate) else []
    return [*signed, *(["held"] if debate.held else [])]


def owner_lines(debate: DebateView) -> list[str]:
    return [f"{seat.name} belongs to {seat.owner}" for seat in debate.seats if seat.owner]


def others_due(debate: DebateView) -> dict[str, str]:
    """The owner of each seat that is to speak next, unless that is the reader."""
    due = (debate.next.seats or debate.awaiting) if debate.next else []
    return {s.name: s.owner for s in debate.seats if s.owner and not s.yours and s.name in due}


def place_words(workspace: str) -> str:
    return "the whole store" if workspace == WHOLE_STORE else workspace


def access_words(access: Mapping[str, Scope]) -> str:
    scopes = (f"{scope} in {place_words(name)}" for name, scope in access.items())
    return ", ".join(scopes) or "no access"


def policy_words(workspace: WorkspaceView) -> str:
    needed = counted(workspace.approvals, "approval") if workspace.approvals else "no sign-off"
    erased = f"texts are erased {workspace.erase_after} after a debate ends"
    return f"{needed} required; {'texts are kept' if workspace.erase_after == NEVER else erased}"
