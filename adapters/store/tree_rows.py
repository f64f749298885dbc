"""The Merkle tree's tables, on a connection that is already inside a transaction."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from moothall.adapters.store.backend import Backend
from moothall.adapters.store.statements import Prepared, delete_a_batch
from moothall.adapters.store.tables import tree_leaves, tree_nodes

_last_number = select(func.max(tree_leaves.c.number)).correlate(None).scalar_subquery()
_LAST_LEAF = Prepared(select(tree_leaves).where(tree_leaves.c.number == _last_number))
_LEAF_AT = Prepared(select(tree_leaves.c.number).where(tree_leaves.c.position == bindparam("at")))
_NODE = Prepared(select(tree_nodes.c.hash).where(tree_nodes.c.number == bindparam("number")))
_INSERT_LEAF = Prepared(tree_leaves.insert())
_INSERT_NODE = Prepared(tree_nodes.insert())


class TreeRows:
    def __init__(self, connection: Connection, backend: Backend) -> None:
        self._connection = connection
        self._scan = partial(backend.scan, connection)

    def last_leaf(self) -> tuple[int, int] | None:
        return next(self._rows(_LAST_LEAF), None)

    def leaf_at(self, position: int) -> int | None:
        return next((number for (number,) in self._rows(_LEAF_AT, at=position)), None)

    def node(self, number: int) -> bytes | None:
        return next((hashed for (hashed,) in self._rows(_NODE, number=number)), None)

    def leaves(self) -> Iterator[tuple[int, int]]:
        return self._scan(select(tree_leaves).order_by(tree_leaves.c.number))

    def nodes(self) -> Iterator[tuple[int, bytes]]:
        return self._scan(select(tree_nodes).order_by(tree_nodes.c.number))

    def extend(self, leaves: Sequence[tuple[int, int]], nodes: Sequence[tuple[int, bytes]]) -> None:
        _INSERT_LEAF.run_each(self._connection, [{"number": n, "position": p} for n, p in leaves])
        _INSERT_NODE.run_each(self._connection, [{"number": n, "hash": h} for n, h in nodes])

    def clear(self) -> bool:
        return any(delete_a_batch(self._connection, table) for table in (tree_leaves, tree_nodes))

    def _rows(self, query: Prepared, **values: int) -> Iterator[Any]:
        rows: list[Any] = query.run(self._connection, **values).fetchall()
        return iter(rows)
