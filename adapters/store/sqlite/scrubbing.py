"""Getting erased bytes out of SQLite's files. They were overwritten in place, but for the WAL."""

import time

from sqlalchemy import Connection

WAIT_SECONDS = 2
_HOLD_MS = 100
"""While a checkpoint waits for readers it keeps writers out, so it waits a little at a time."""
_PAUSE_SECONDS = 0.12


def scrub(connection: Connection, *, wait: bool) -> bool:
    """Close the connection afterwards: it keeps a setting."""
    run = connection.exec_driver_sql
    if run("PRAGMA user_version").scalar():  # set by the migration from a file whose rows moved
        run("VACUUM")
        run("PRAGMA user_version = 0")
    patience = WAIT_SECONDS if wait else 0
    deadline = time.monotonic() + patience
    run(f"PRAGMA busy_timeout={_HOLD_MS if patience else 0}").all()
    while run("PRAGMA wal_checkpoint(TRUNCATE)").one().busy:
        if time.monotonic() >= deadline:
            return False
        time.sleep(_PAUSE_SECONDS)
    return True
