"""Copying a SQLite store whole into an empty PostgreSQL one."""

from collections.abc import Sequence

from sqlalchemy import Table, func, select

from moothall.adapters.store import tables
from moothall.adapters.store.postgres.connecting import driver_of
from moothall.adapters.store.postgres.store import PostgresStore
from moothall.adapters.store.sqlite.store import SqliteStore
from moothall.adapters.store.transaction import SqlSnapshot, SqlTransaction
from moothall.application.audit.verify import verify_snapshot
from moothall.application.messages.audit import Verification, Verify
from moothall.application.projections.catch_up import catch_up
from moothall.application.projections.projection import Projection
from moothall.domain.errors import Damaged, Refused


def copy_store(
    source: SqliteStore, target: PostgresStore, projections: Sequence[Projection]
) -> Verification:
    """The copy is verified before it commits, so a failure leaves the target empty."""
    with target.reading() as snapshot:
        _require_empty(snapshot)  # before the long wait for the source's verification
    catch_up(source, *(each for each in projections if each.inline))
    # No event is written to the source; its lock keeps out commands that the copy would miss.
    with source.writing() as old:
        before = _verified(old, projections, "the store")
        with target.writing() as new:
            _require_empty(new)
            new.connection.execute(tables.tracking.delete())
            for table in tables.metadata.sorted_tables:
                _copy_table(table, old, new)
            if _verified(new, projections, "the copy") != before:
                raise Damaged("Nothing was copied, because the copy differs from the store.")
    return before


def _require_empty(store: SqlSnapshot) -> None:
    for table in tables.metadata.sorted_tables:
        if table is not tables.tracking and list(store.scan(select(table).limit(1))):
            raise Refused("The database already holds a store; name an empty one.")


def _verified(store: SqlSnapshot, projections: Sequence[Projection], name: str) -> Verification:
    found = verify_snapshot(store, Verify(), projections)
    if not found.ok:
        raise Damaged(f"Nothing was copied, because {name} is damaged ({found.problems[0]}).")
    return found


def _copy_table(table: Table, source: SqlSnapshot, target: SqlTransaction) -> None:
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    with (
        driver_of(target.connection)
        .cursor()
        .copy(f'COPY "{table.name}" ({columns}) FROM STDIN') as stream
    ):
        for row in source.scan(select(table)):
            stream.write_row(row)
    if (counter := table.autoincrement_column) is not None:  # setval ignores a NULL sequence
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        list(target.scan(select(func.setval(sequence, func.max(counter)))))
