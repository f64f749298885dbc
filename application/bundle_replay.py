"""`replay --bundle`: a bundle's debate, walked again under its rules with no store."""

from moothall.domain.proofs.checking import check_bundle
from moothall.domain.proofs.notes import SignatureCheck
from moothall.domain.replay import Report, replay


def replay_bundle(data: bytes, key: str | None, check: SignatureCheck) -> Report:
    """Raises Damaged unless it is intact and, if a key is given, signed by that key."""
    opened = check_bundle(data, key, check)
    return replay(opened.envelopes, opened.bodies, opened.withheld)
