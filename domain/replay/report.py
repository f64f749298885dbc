"""Replaying a debate with no model call: would the rules have written each of its events?

Hashes are `verify`'s business. This finds a history that is well linked and still wrong.
"""

from collections.abc import Collection, Sequence

from pydantic import Field

from moothall.domain.errors import MoothallError, NewerVersion
from moothall.domain.events import DebateForked, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.replay.event_checks import EventChecks, Unread, Unvouched
from moothall.domain.replay.reply_checks import Breach, Misread
from moothall.domain.texts import Bodies
from moothall.domain.values import Value

CHECKED = (
    "each handoff, turn, ballot, pause, retry and conclusion was due under the protocol",
    "nobody submitted for a model's seat, and no reply came from a superseded run",
    "the limits on turns, rounds, length, tokens and cost held",
    "each speech and ballot follows from its raw reply, and no clear vote was set aside",
    "each finding's quotation is in the context where it was placed",
    "the status, outcome and dissenters follow from the ballots",
)
NOT_CHECKED = (
    "that a raw reply is what the model sent, or that a call failed or was cut off as recorded",
    "the clock, and so the limit on seconds",
)
_WORDING = "the record's wording, since a text that it may draw on is erased or withheld"


class BrokenRule(Value):
    seq: int
    problem: str


class Report(Value):
    ok: bool
    events: int = Field(description="How many passed.")
    ballots: int = Field(description="How many were read again from their raw replies.")
    prompts: int = Field(description="How many were rendered again, and matched their commitment.")
    unproved_prompts: int = Field(description="Theirs is erased or withheld, or was never made.")
    problem: BrokenRule | None = Field(description="The first; nothing after it was checked.")
    unread: list[Unread]
    misread: list[Misread] = Field(description="Ballots that the latest rules read differently.")
    imported: Unvouched | None
    forked: DebateForked | None = Field(description="The origin that a fork claims.")
    checked: tuple[str, ...] = CHECKED
    not_checked: tuple[str, ...] = NOT_CHECKED


def replay(
    envelopes: Sequence[Envelope[Event]], bodies: Bodies, withheld: Collection[str] = frozenset()
) -> Report:
    """`withheld` are commitments whose words were left out on purpose."""
    checks, problem = EventChecks(envelopes, bodies, withheld), None
    try:
        checks.to_the_end()
    except Breach as breach:
        problem = str(breach)
    except NewerVersion:
        raise
    except MoothallError as refusal:
        problem = f"the rules refuse it ({str(refusal).rstrip('.')})"
    return Report(
        ok=problem is None,
        events=checks.passed,
        ballots=checks.reread,
        prompts=checks.prompts.proved,
        unproved_prompts=checks.prompts.unproved,
        problem=BrokenRule(seq=checks.passed + 1, problem=problem) if problem else None,
        unread=checks.unread,
        misread=checks.misread,
        imported=checks.imported,
        forked=checks.fork.event if checks.fork else None,
        not_checked=(*NOT_CHECKED, *([_WORDING] if checks.wording_unchecked else [])),
    )
