"""The Merkle tree over every event, as a projection."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from eventsourcing.persistence import Notification

from moothall.application.ports.signing import Tree
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.projections.projection import Projection
from moothall.domain.errors import Damaged
from moothall.domain.proofs.merkle import HASH_BYTES, Frontier, Nodes, leaf_hash, node_count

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


def frontier_of(snapshot: Snapshot) -> Frontier:
    """The stored tree's edge. Raises Damaged if the log was cut or changed under it."""
    if (last := snapshot.tree.last_leaf()) is None:
        return Frontier()
    (number, position), nodes = last, nodes_of(snapshot.tree)
    found = [(n.id, leaf_hash(n.state)) for n in snapshot.log.select_notifications(position, 1)]
    if not 0 <= number < 2**61 or found != [(position, nodes(node_count(number)))]:
        raise tree_mismatch()
    return Frontier.of(nodes, number + 1)


def every_event(snapshot: Snapshot, until: int) -> Iterator[Notification]:
    return chain.from_iterable(MERKLE_TREE.batches(snapshot, until))


class _MerkleTree(Projection):
    name, description = "merkle_tree", "Merkle tree"
    batch = 2_000

    def apply(self, tx: Transaction, notifications: Sequence[Notification]) -> None:
        frontier = frontier_of(tx)
        leaves = list(enumerate((each.id for each in notifications), frontier.size))
        first = node_count(frontier.size)
        hashes = [made for each in notifications for made in frontier.add(each.state)]
        tx.tree.extend(leaves, list(enumerate(hashes, first)))

    def clear(self, tx: Transaction) -> bool:
        return tx.tree.clear()

    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        frontier, leaves, nodes = Frontier(), snapshot.tree.leaves(), snapshot.tree.nodes()
        for event in every_event(snapshot, position):
            if next(leaves, None) != (frontier.size, event.id):
                return False
            first = node_count(frontier.size)
            if any(
                next(nodes, None) != made for made in enumerate(frontier.add(event.state), first)
            ):
                return False
        return next(leaves, None) is None and next(nodes, None) is None


MERKLE_TREE = _MerkleTree()
