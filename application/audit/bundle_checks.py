"""Verifying and replaying a bundle, which needs no store."""

from collections.abc import Sequence

from moothall.application.messages.checkpoints import BundleFinding, ProvenTime
from moothall.application.ports.signing import TimeAuthority
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events import TurnRecorded
from moothall.domain.proofs.bundle import Timestamp
from moothall.domain.proofs.signed_notes import SignatureCheck, from_base64
from moothall.domain.proofs.verify_bundle import check_bundle
from moothall.domain.replay.report import Report, replay

UNSIGNED = "who signed it: no key was given, and anyone can make one"
_TIMED = "each timestamp, against the authority's certificate"
_UNTIMED = "when it happened: the events' times are the writer's own"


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


def verify_bundle(
    data: bytes,
    key: str | None,
    check: SignatureCheck,
    authority: TimeAuthority,
    tsa_cert: str | None,
) -> BundleFinding:
    try:
        opened = check_bundle(data, key, check)
        debate = Debate.begin(opened.envelopes[0])
        times = _times(opened.timestamps, authority, tsa_cert)
    except Damaged as damage:
        return BundleFinding(ok=False, problem=str(damage))
    unchecked = [*([] if opened.authentic else [UNSIGNED]), *([] if times else [_UNTIMED])]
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
        timestamps=len(opened.timestamps),
        times=times,
        checked=(*_CHECKED, *([_TIMED] if times else [])),
        not_checked=(*unchecked, *_NOT_CHECKED),
    )


def _times(
    timestamps: Sequence[Timestamp], authority: TimeAuthority, tsa_cert: str | None
) -> tuple[ProvenTime, ...]:
    """With no certificate a token proves no time, but must still be for its checkpoint."""
    times, first = [], 1
    for each in timestamps:
        time = authority.time_of(from_base64(each.token), each.checkpoint.encode(), tsa_cert)
        times.append(ProvenTime(first=first, last=each.seq, existed_by=time))
        first = each.seq + 1
    return tuple(times) if tsa_cert is not None else ()


def replay_bundle(data: bytes, key: str | None, check: SignatureCheck) -> Report:
    """Raises Damaged unless it is intact and, if a key is given, signed by that key."""
    opened = check_bundle(data, key, check)
    return replay(opened.envelopes, opened.bodies, opened.withheld)
