"""The Merkle tree of RFC 6962, section 2.1. Proofs are checked as in RFC 9162, section 2.1."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from hashlib import sha256

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()

Nodes = Callable[[int], bytes]
"""The hash of a complete subtree, by its number in the order that `Frontier.add` makes them."""


def leaf_hash(stored: bytes) -> bytes:
    return sha256(b"\x00" + stored).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def node_count(size: int) -> int:
    """The complete subtrees over so many leaves, which is also the next leaf's node number."""
    return 2 * size - size.bit_count()


class Frontier:
    """A tree's right edge: all that it takes to add a leaf, or to know the root."""

    def __init__(self, size: int = 0, peaks: Iterable[bytes] = ()) -> None:
        self.size = size
        self._peaks = list(peaks)

    @classmethod
    def of(cls, nodes: Nodes, size: int) -> "Frontier":
        return cls(size, _peaks(nodes, 0, size))

    def add(self, stored: bytes) -> list[bytes]:
        """Returns the subtrees that this leaf completes, itself first."""
        made = [leaf_hash(stored)]
        carry = self.size
        while carry & 1:
            made.append(node_hash(self._peaks.pop(), made[-1]))
            carry >>= 1
        self._peaks.append(made[-1])
        self.size += 1
        return made

    @property
    def root(self) -> bytes:
        return _join(self._peaks) if self._peaks else EMPTY_ROOT


def inclusion_proof(nodes: Nodes, leaf: int, size: int) -> list[bytes]:
    """Requires 0 <= leaf < size."""
    proof, start, end = [], 0, size
    while end - start > 1:
        other, (start, end) = _descend(nodes, start, end, leaf)
        proof.append(other)
    return proof[::-1]


def consistency_proof(nodes: Nodes, earlier: int, size: int) -> list[bytes]:
    """Requires 0 < earlier <= size."""
    proof, start, end = [], 0, size
    while end != earlier:
        other, (start, end) = _descend(nodes, start, end, earlier - 1)
        proof.append(other)
    if start:  # otherwise this subtree is the earlier root, which the verifier has
        proof.append(_span(nodes, start, end))
    return proof[::-1]


def is_included(hashed: bytes, leaf: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if len(hashed) != HASH_BYTES or not 0 <= leaf < size:
        return False
    sides = list(_sides(leaf, size - 1))
    if len(sides) != len(proof):
        return False
    for on_left, other in zip(sides, proof, strict=True):
        hashed = node_hash(other, hashed) if on_left else node_hash(hashed, other)
    return hashed == root


def is_consistent(
    earlier: int, earlier_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    """A proof from the empty tree would show nothing, so it is refused."""
    if not 0 < earlier <= size:
        return False
    if earlier == size:
        return not proof and earlier_root == root
    path = [earlier_root, *proof] if earlier.bit_count() == 1 else proof
    level = (earlier & -earlier).bit_length() - 1
    sides = list(_sides((earlier - 1) >> level, (size - 1) >> level))
    if len(path) != len(sides) + 1:
        return False
    old = new = path[0]
    for on_left, other in zip(sides, path[1:], strict=True):
        old = node_hash(other, old) if on_left else old
        new = node_hash(other, new) if on_left else node_hash(new, other)
    return (old, new) == (earlier_root, root)


def _sides(node: int, last: int) -> Iterator[bool]:
    """For each sibling on the way to the root, whether it is on the left."""
    while last:
        if node & 1 or node < last:
            yield bool(node & 1)
        node, last = node >> 1, last >> 1


def _descend(nodes: Nodes, start: int, end: int, leaf: int) -> tuple[bytes, tuple[int, int]]:
    """Split these leaves: the hash of the side without `leaf`, and the bounds of the other."""
    middle = start + (1 << (end - start - 1).bit_length() - 1)
    if leaf < middle:
        return _span(nodes, middle, end), (start, middle)
    return _span(nodes, start, middle), (middle, end)


def _span(nodes: Nodes, start: int, end: int) -> bytes:
    return _join(list(_peaks(nodes, start, end)))


def _peaks(nodes: Nodes, start: int, end: int) -> Iterator[bytes]:
    while start < end:
        level = (end - start).bit_length() - 1
        start += 1 << level
        yield nodes(node_count(start - 1) + level)


def _join(peaks: Sequence[bytes]) -> bytes:
    return reduce(lambda right, left: node_hash(left, right), reversed(peaks))
