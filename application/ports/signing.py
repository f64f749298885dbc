"""What signing needs: the stored tree, and a key kept apart from it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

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


class Stamped(NamedTuple):
    checkpoint: str
    """The signed note."""
    token: bytes
    """An authority's RFC 3161 response over the note's bytes."""


class TimeAuthority(Protocol):
    def stamp(self, url: str, data: bytes) -> bytes:
        """Raises Unavailable unless a token for just this data comes back."""

    def time_of(self, token: bytes, data: bytes, trusted: str | None) -> str:
        """Raises Damaged unless it is for this data and, if any are given, from these PEM roots."""


class Keyring(Protocol):
    def held(self) -> AbstractContextManager[object]:
        """Keep every other thread and process out. Signing and keeping need this."""

    def signer(self) -> Signer:
        """Makes the key on first use."""

    def last_checkpoint(self) -> str | None:
        """The last note that the present key signed. Makes no key."""

    def kept_checkpoint(self) -> tuple[str, str] | None:
        """That note and its verifier key. It needs neither the lock nor the signing key."""

    def keep(self, checkpoint: str) -> None:
        """Save a checkpoint. It is on disk, whole, when this returns."""

    def stamped_sizes(self) -> list[int]:
        """The sizes of the present key's checkpoints that have a token, in order."""

    def stamped(self, size: int) -> Stamped: ...

    def keep_stamped(self, size: int, stamped: Stamped) -> None: ...

    def replace_key(self) -> Signer:
        """A new name and key. The old verifier key and checkpoint stay, for reference."""

    def check(self, public: bytes, signature: bytes, message: bytes) -> bool: ...
