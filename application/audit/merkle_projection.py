"""The Merkle tree as a projection: catching it up with the log, and checking that it follows."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from moothall.application.ports.signing import Tree
from moothall.application.ports.store import Snapshot, Store
from moothall.domain.errors import Damaged
from moothall.domain.proofs.merkle import HASH_BYTES, Frontier, Nodes, leaf_hash, node_count

_BATCH = 5_000  # a long catch-up lets go of the write lock after so many events
_ADVICE = "run `moothall verify`, and `moothall rebuild` if only the tree is damaged"


def tree_mismatch() -> Damaged:
    return Damaged(f"Nothing was signed, because the log and its Merkle tree disagree; {_ADVICE}.")


def nodes_of(tree: Tree) -> Nodes:
    @cache
    def node(number: int) -> bytes:
        found = tree.node(number)
        if not isinstance(found, bytes) or len(found) != HASH_BYTES:
            raise tree_mismatch()
        return found

    return node


@contextmanager
def caught_up(store: Store) -> Iterator[tuple[Snapshot, Frontier]]:
    """A view of the store in which every event is a leaf. It holds the write lock."""
    while True:
        with store.writing() as tx:
            frontier, added = _grow(tx.tree)
            if added < _BATCH:
                yield tx, frontier
                return


def tree_problem(snapshot: Snapshot) -> str | None:
    """Derive every stored row afresh from the events. Trailing the log is no problem."""
    problem = "its Merkle tree does not follow from its events; run `moothall rebuild`"
    tree, frontier = snapshot.tree, Frontier()
    log, nodes = tree.log(), tree.nodes()
    for leaf in tree.leaves():
        position, stored = next(log, (None, b""))
        if leaf != (frontier.size, position):
            return problem
        first = node_count(frontier.size)
        for made in enumerate(frontier.add(stored), first):
            if next(nodes, None) != made:
                return problem
    return problem if next(nodes, None) else None


def _grow(tree: Tree) -> tuple[Frontier, int]:
    frontier, start = _resume(tree)
    first = node_count(frontier.size)
    leaves: list[tuple[int, int]] = []
    hashes: list[bytes] = []
    for position, stored in tree.log(start, _BATCH):
        leaves.append((frontier.size, position))
        hashes += frontier.add(stored)
    tree.extend(leaves, list(enumerate(hashes, first)))
    return frontier, len(leaves)


def _resume(tree: Tree) -> tuple[Frontier, int]:
    """The stored tree's edge, and the position to go on from, unless the log was cut under it."""
    if (last := tree.last_leaf()) is None:
        return Frontier(), 0
    (number, position), nodes = last, nodes_of(tree)
    found = [(at, leaf_hash(stored)) for at, stored in tree.log(position, 1)]
    if not 0 <= number < 2**61 or found != [(position, nodes(node_count(number)))]:
        raise tree_mismatch()
    return Frontier.of(nodes, number + 1), position + 1
