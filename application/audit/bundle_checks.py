"""Verifying and replaying a bundle, which needs no store."""

from moothall.application.messages.checkpoints import BundleFinding
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events import TurnRecorded
from moothall.domain.proofs.signed_notes import SignatureCheck
from moothall.domain.proofs.verify_bundle import check_bundle
from moothall.domain.replay.report import Report, replay

UNSIGNED = "who signed it: no key was given, and anyone can make one"


_CHECKED = (
    "every event's link, and its place in the checkpoint's tree",
    "the debate's length and head against the signed statement",
    "that every text matches its commitment, was erased on record, or is declared withheld",
)


_NOT_CHECKED = (
    "what happened after the bundle was made, or that others were shown the same log",
    "that the verdict follows from the ballots",
    "that a reply was right, or came from the vendor named",
)


def verify_bundle(data: bytes, key: str | None, check: SignatureCheck) -> BundleFinding:
    try:
        opened = check_bundle(data, key, check)
        debate = Debate.begin(opened.envelopes[0])
    except Damaged as damage:
        return BundleFinding(ok=False, problem=str(damage))
    turns = (e.event for e in opened.envelopes if isinstance(e.event, TurnRecorded))
    return BundleFinding(
        ok=True,
        authentic=opened.authentic,
        origin=opened.checkpoint.origin,
        size=opened.checkpoint.size,
        id=opened.bodies.get(debate.opened.id.commitment, debate.stream),
        events=len(opened.envelopes),
        texts=len(opened.bodies),
        erased=len(opened.erased),
        withheld=len(opened.withheld),
        withheld_turns=tuple(t.index for t in turns if t.speech.commitment in opened.withheld),
        checked=_CHECKED,
        not_checked=_NOT_CHECKED if opened.authentic else (UNSIGNED, *_NOT_CHECKED),
    )


def replay_bundle(data: bytes, key: str | None, check: SignatureCheck) -> Report:
    """Raises Damaged unless it is intact and, if a key is given, signed by that key."""
    opened = check_bundle(data, key, check)
    return replay(opened.envelopes, opened.bodies, opened.withheld)
