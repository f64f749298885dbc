"""The Merkle tree's tables, on a connection that is already inside a transaction."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection


class TreeRows:
    """On the driver's own cursors: a full check reads four rows for every event."""

    def __init__(self, connection: Connection) -> None:
        self._driver: Any = connection.connection.driver_connection

    def log(self, start: int = 0, limit: int | None = None) -> Iterator[tuple[int, bytes]]:
        query = "SELECT id, CAST(state AS BLOB) FROM events WHERE id >= ? ORDER BY id LIMIT ?"
        return self._rows(query, start, -1 if limit is None else limit)

    def last_leaf(self) -> tuple[int, int] | None:
        query = "SELECT number, position FROM tree_leaves ORDER BY number DESC LIMIT 1"
        return next(self._rows(query), None)

    def leaf_at(self, position: int) -> int | None:
        found = self._rows("SELECT number FROM tree_leaves WHERE position = ?", position)
        return next((number for (number,) in found), None)

    def node(self, number: int) -> bytes | None:
        found = self._rows("SELECT hash FROM tree_nodes WHERE number = ?", number)
        return next((hashed for (hashed,) in found), None)

    def leaves(self) -> Iterator[tuple[int, int]]:
        return self._rows("SELECT number, position FROM tree_leaves ORDER BY number")

    def nodes(self) -> Iterator[tuple[int, bytes]]:
        return self._rows("SELECT number, hash FROM tree_nodes ORDER BY number")

    def extend(self, leaves: Sequence[tuple[int, int]], nodes: Sequence[tuple[int, bytes]]) -> None:
        self._driver.executemany("INSERT INTO tree_leaves (number, position) VALUES (?, ?)", leaves)
        self._driver.executemany("INSERT INTO tree_nodes (number, hash) VALUES (?, ?)", nodes)

    def clear(self) -> None:
        self._driver.execute("DELETE FROM tree_leaves")
        self._driver.execute("DELETE FROM tree_nodes")

    def _rows(self, query: str, *values: int) -> Iterator[Any]:
        rows: Iterator[Any] = self._driver.execute(query, values)
        return rows
