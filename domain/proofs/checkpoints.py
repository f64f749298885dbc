"""A C2SP checkpoint: a log's origin, size and root hash, as the text of a signed note."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from moothall.domain.errors import Damaged
from moothall.domain.proofs import merkle
from moothall.domain.proofs.signed_notes import (
    Note,
    SignatureCheck,
    VerifierKey,
    from_base64,
    to_base64,
)

MAX_CHECKPOINT_BYTES = 100_000

_TEXT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,17})\n(.+)\n(?:.+\n)*")


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    @classmethod
    def read(cls, written: str, key: VerifierKey | None, check: SignatureCheck) -> "Checkpoint":
        """Parse a checkpoint. With no key, its signature is not checked."""
        note = Note.read(written, "checkpoint")
        match = _TEXT.fullmatch(note.text)
        if not match or len(root := from_base64(match[3])) != merkle.HASH_BYTES:
            raise Damaged("The checkpoint does not give an origin, a size and a root hash.")
        if key and not (match[1] == key.name and note.is_signed_by(key, check)):
            raise Damaged("The checkpoint was altered, or was not signed by this key.")
        return cls(match[1], int(match[2]), root)

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n"

    def holds(self, stored: bytes, leaf: int, proof: list[bytes]) -> bool:
        return merkle.is_included(merkle.leaf_hash(stored), leaf, self.size, proof, self.root)

    def follows(self, earlier: "Checkpoint", nodes: merkle.Nodes) -> bool:
        """The nodes only supply a proof, so wrong ones cannot make this true."""
        if not 0 < earlier.size <= self.size:
            return earlier.size == 0
        proof = merkle.consistency_proof(nodes, earlier.size, self.size)
        return merkle.is_consistent(earlier.size, earlier.root, self.size, self.root, proof)

    def contradiction(self, log: Iterable[bytes]) -> str | None:
        """Why a log of these events does not begin with the ones that were signed for."""
        tree = merkle.Frontier()
        for stored in islice(log, self.size):
            tree.add(stored)
        if tree.size < self.size:
            return f"The checkpoint counts {self.size:,} events, but the log has {tree.size:,}."
        if tree.root != self.root:
            return f"The log's first {self.size:,} events are not those of the checkpoint."
        return None


def as_signed(saved: str) -> str:
    """Undo what editors and mail do to a checkpoint: a byte order mark, CRLF and indentation."""
    lines = saved.removeprefix("\ufeff").strip().split("\n")
    return "".join(f"{line.strip()}\n" for line in lines)
