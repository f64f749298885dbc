"""The SQL on every command's path, built with SQLAlchemy Core and compiled once.

Running these on the driver's own cursor takes a fifth of the time that `Connection.execute` does,
which is most of the cost of a turn. Only columns that need no type conversion may appear here.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import cycle, islice
from typing import Any, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Dialect,
    Select,
    Table,
    bindparam,
    func,
    null,
    or_,
    select,
    tuple_,
)
from sqlalchemy.sql import ClauseElement

from moothall.adapters.store.tables import (
    agents,
    decisions,
    entries,
    events,
    heads,
    names,
    states,
    texts,
)
from moothall.application.ports.rows import Within

T = TypeVar("T")

_DELETED_AT_ONCE = 5_000
_BATCH = 500  # well under any database's limit on bound values


class Prepared:
    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._sql: dict[str, str] = {}

    def run(self, connection: Connection, **values: object) -> Any:
        cursor = connection.connection.cursor()
        cursor.execute(self._compiled(connection.dialect), values)
        return cursor

    def run_each(self, connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            connection.connection.cursor().executemany(self._compiled(connection.dialect), rows)

    def _compiled(self, dialect: Dialect) -> str:
        if dialect.name not in self._sql:
            self._sql[dialect.name] = str(self._statement.compile(dialect=dialect))
        return self._sql[dialect.name]


class PreparedAmong:
    """A query for the rows whose `column` holds any of some values."""

    def __init__(self, query: Select[Any], column: ColumnElement[Any]) -> None:
        self._query, self._column = query, column
        self._with_places = cache(self._prepare)

    def rows(self, connection: Connection, among: Iterable[object], **values: object) -> list[Any]:
        """Each batch is padded to a power of two, so that few statements are compiled."""
        rows: list[Any] = []
        for batch in batches(among):
            places = 1 << (len(batch) - 1).bit_length()
            padded = {f"v{n}": value for n, value in zip(range(places), cycle(batch))}
            rows += self._with_places(places).run(connection, **values, **padded).fetchall()
        return rows

    def _prepare(self, places: int) -> Prepared:
        wanted = self._column.in_([bindparam(f"v{n}") for n in range(places)])
        return Prepared(self._query.where(wanted))


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


def insert_into(table: Table) -> Prepared:
    given = [column.name for column in table.columns if column is not table.autoincrement_column]
    return Prepared(table.insert().values({name: bindparam(name) for name in given}).inline())


def _update(table: Table, *columns: str) -> Prepared:
    values: dict[str, Any] = {name: bindparam(name) for name in columns}
    return Prepared(table.update().where(table.c.stream == bindparam("of")).values(values))


_last_position = select(func.max(events.c.id)).scalar_subquery()
_head = {"length": bindparam("length"), "head": bindparam("head"), "position": _last_position}

STATES = select(states.c.stream, names.c.name, *states.c[1:]).outerjoin_from(
    states, names, names.c.stream == states.c.stream
)
"""The fields of a `StateRow`."""
STATE = Prepared(STATES.where(states.c.stream == bindparam("stream")))
_named = select(names.c.stream).where(names.c.name == bindparam("id")).scalar_subquery()
FIND = Prepared(
    select(states.c.workspace, states.c.stream, heads.c.length, heads.c.head)
    .join_from(states, heads, states.c.stream == heads.c.stream, isouter=True)
    .where(states.c.stream == func.coalesce(_named, bindparam("id")))
)
FIND_AGENT = Prepared(
    select(agents.c.stream).where(
        or_(agents.c.name == bindparam("name"), agents.c.stream == bindparam("name")),
        agents.c.name.is_not(None),
    )
)
TEXTS = PreparedAmong(
    select(texts.c.commitment, texts.c.salt, texts.c.body).where(
        texts.c.stream == bindparam("stream")
    ),
    texts.c.commitment,
)
INSERT_EVENT = insert_into(events)
INSERT_TEXT = insert_into(texts)
INSERT_HEAD = Prepared(heads.insert().values(stream=bindparam("stream"), **_head).inline())
UPDATE_HEAD = Prepared(heads.update().where(heads.c.stream == bindparam("of")).values(_head))
INSERT_STATE = insert_into(states)
CHANGING = ("doc", "model_due", "waits_for", "expires_from", "held")
"""The columns of a state that any event may change."""
# Naming an indexed column in SET rewrites its index, so the usual change names none.
UPDATE_DOC = Prepared(
    states.update()
    .where(states.c.stream == bindparam("of"), states.c.status == bindparam("still"))
    .values({name: bindparam(name) for name in CHANGING})
)
UPDATE_STATE = _update(states, "status", *CHANGING)
INSERT_NAME = insert_into(names)
BLANK_NAMES = Prepared(
    names.update()
    .where(or_(names.c.stream == bindparam("of"), names.c.name == bindparam("held")))
    .values(stream=null(), name=null())
)
INSERT_ENTRY = insert_into(entries)
INSERT_DECISION = insert_into(decisions)


def states_within(workspaces: Within) -> list[ColumnElement[bool]]:
    return [] if workspaces is None else [states.c.workspace.in_(sorted(workspaces))]


def streams_within(stream: ColumnElement[str], workspaces: Within) -> list[ColumnElement[bool]]:
    own = select(states.c.stream).where(*states_within(workspaces)).correlate(None)
    return [] if workspaces is None else [stream.in_(own)]


def delete_a_batch(connection: Connection, table: Table, *only: ColumnElement[bool]) -> bool:
    """True if there may be more. Deleting a large table at once would keep other writers out."""
    keys = select(*table.primary_key).where(*only).limit(_DELETED_AT_ONCE).correlate(None)
    deletion = table.delete().where(tuple_(*table.primary_key).in_(keys))
    return connection.execute(deletion).rowcount == _DELETED_AT_ONCE


@cache
def deletion_from(table: Table) -> Prepared:
    """The statement that deletes one stream's rows."""
    return Prepared(table.delete().where(table.c.stream == bindparam("stream")))


@cache
def rows_of(table: Table) -> Prepared:
    """One stream's rows, in order."""
    if table is events:
        stream, order = events.c.originator_id, [events.c.originator_version]
    else:
        stream, order = table.c.stream, list(table.primary_key)
    return Prepared(select(table).where(stream == bindparam("stream")).order_by(*order))
