"""The neutral labels under which council members read each other."""

import hashlib
from string import ascii_uppercase

from moothall.domain.debate.state import Debate

_LETTERS = [*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase)]


def labels_of(debate: Debate) -> dict[str, str]:
    """Each voter's label, in label order; empty if the protocol uses real names."""
    if not debate.protocol.anonymous:
        return {}
    seed = bytes.fromhex(debate.opened.seed)
    order = sorted(
        debate.protocol.voters, key=lambda seat: hashlib.sha256(seed + seat.encode()).digest()
    )
    return {seat: f"Member {letter}" for seat, letter in zip(order, _LETTERS, strict=False)}
