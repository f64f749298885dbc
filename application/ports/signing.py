"""What signing needs: the stored tree, and a key kept apart from it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from moothall.domain.proofs.signed_notes import Signer


class Tree(Protocol):
    """The Merkle tree's rows, which may trail the log. No value in them can be trusted."""

    def last_leaf(self) -> tuple[int, int] | None:
        """The last leaf's number, and its event's position."""

    def leaf_at(self, position: int) -> int | None: ...

    def node(self, number: int) -> bytes | None: ...

    def leaves(self) -> Iterator[tuple[int, int]]:
        """Each leaf's number and position, in order."""

    def nodes(self) -> Iterator[tuple[int, bytes]]:
        """Each node's number and hash, in order."""

    def extend(self, leaves: Sequence[tuple[int, int]], nodes: Sequence[tuple[int, bytes]]) -> None:
        """Add leaves and nodes. This and `clear` need the write lock."""

    def clear(self) -> bool:
        """Delete a batch of rows. True if there may be more."""


class Keyring(Protocol):
    def held(self) -> AbstractContextManager[object]:
        """Keep every other thread and process out. All methods but `check` need this."""

    def signer(self) -> Signer:
        """Makes the key on first use."""

    def last_checkpoint(self) -> str | None:
        """The last note that the present key signed. Makes no key."""

    def keep(self, checkpoint: str) -> None:
        """Save a checkpoint. It is on disk, whole, when this returns."""

    def replace_key(self) -> Signer:
        """A new name and key. The old verifier key and checkpoint stay, for reference."""

    def check(self, public: bytes, signature: bytes, message: bytes) -> bool: ...
