"""The neutral labels under which council members read each other."""

import hashlib
from collections.abc import Iterable
from string import ascii_uppercase

from moothall.domain.debate.state import Debate

LETTERS = [*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase)]


def labels_of(debate: Debate) -> dict[str, str]:
    """Each voter's label, in label order; empty if the protocol uses real names."""
    if not debate.protocol.anonymous:
        return {}
    order = shuffled(debate, debate.protocol.voters)
    return {seat: f"Member {letter}" for seat, letter in zip(order, LETTERS, strict=False)}


def shuffled(debate: Debate, seats: Iterable[str], reader: str = "") -> list[str]:
    """In an order that the debate's seed fixes, and that differs for each `reader`."""
    seed = bytes.fromhex(debate.opened.seed) + (f"{reader}\0".encode() if reader else b"")
    return sorted(seats, key=lambda seat: hashlib.sha256(seed + seat.encode()).digest())
