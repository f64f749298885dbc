"""Reading a long result a batch at a time, through a cursor on the server."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from sqlalchemy import Connection

from moothall.adapters.store.backend import Query
from moothall.adapters.store.postgres.connecting import driver_of

_BATCH = 200
_numbers = count()


def scan(connection: Connection, query: Query) -> Iterator[Any]:
    """An unfinished cursor is left to end with its transaction.

    The driver's own would be closed when it is collected, by which time the connection may be in
    another thread's transaction.
    """
    driver = driver_of(connection)
    name = f"scan_{next(_numbers)}"
    sql = query.compile(dialect=connection.dialect, compile_kwargs={"render_postcompile": True})
    driver.execute(f"DECLARE {name} NO SCROLL CURSOR FOR {sql}", sql.params, prepare=False)
    while rows := driver.execute(f"FETCH {_BATCH} FROM {name}", prepare=False).fetchall():
        yield from rows
    driver.execute(f"CLOSE {name}", prepare=False)
