"""Bringing a PostgreSQL database up to the current schema."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, inspect, text

from moothall.adapters.store import schema, tables
from moothall.adapters.store.postgres.connecting import Driver, driver_of

ERASABLE = {
    "texts": ("salt", "body"),
    "names": ("name",),
    "requests": ("fingerprint", "checksum"),
    "tokens": ("sealed",),
    "ledger": ("place", "digest", "checksum"),
    "search_words": ("words", "stems"),
    "search_postings": ("lines",),
}
"""The columns that hold something which may later be erased."""

_UNLIKE_SQLITE = text(
    "SELECT table_name, column_name, data_type FROM information_schema.columns "
    "WHERE table_schema = current_schema() AND table_name = ANY(:tables) "
    "AND (data_type = 'integer' OR (data_type = 'text' AND collation_name IS NULL))"
)
_AS_IN_SQLITE = {"integer": "bigint", "text": 'text COLLATE "C"'}


class SchemaStep(NamedTuple):
    """Tables that a library keeps beside the store's, and makes in its own way."""

    table: str
    """The step is run when this one is missing."""
    create: Callable[[Driver], object]


def is_current(connection: Connection, steps: Sequence[SchemaStep]) -> bool:
    return schema.is_current(connection) and not _due(connection, steps)


def migrate(connection: Connection, steps: Sequence[SchemaStep]) -> None:
    """Runs inside the caller's transaction, which holds the write lock."""
    if not schema.is_current(connection):
        schema.migrate(connection)
        _match_sqlite(connection)
        _keep_no_samples(connection)
    for step in _due(connection, steps):
        step.create(driver_of(connection))


def _due(connection: Connection, steps: Sequence[SchemaStep]) -> list[SchemaStep]:
    return [step for step in steps if not inspect(connection).has_table(step.table)]


def _match_sqlite(connection: Connection) -> None:
    """Text sorts by its bytes and integers have 64 bits, with no migration having to say so."""
    unlike = connection.execute(_UNLIKE_SQLITE, {"tables": list(tables.metadata.tables)})
    for table, column, kind in unlike.all():
        connection.exec_driver_sql(
            f'ALTER TABLE "{table}" ALTER "{column}" TYPE {_AS_IN_SQLITE[kind]}'
        )


def _keep_no_samples(connection: Connection) -> None:
    """Turn off planner statistics on erasable columns: no redaction reaches their samples."""
    for table, columns in ERASABLE.items():
        changes = ", ".join(f"ALTER {column} SET STATISTICS 0" for column in columns)
        connection.exec_driver_sql(f"ALTER TABLE {table} {changes}")
