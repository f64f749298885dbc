"""Removing erased rows and their index keys, by means that keep no reader or writer waiting.

`VACUUM FULL` would also clear the pages' free space, but locks everyone out while it runs.
"""

import time
from collections.abc import Callable

from moothall.adapters.store.postgres.connecting import Driver
from moothall.adapters.store.postgres.locks import SCRUB_LOCK
from moothall.adapters.store.postgres.schema import ERASABLE

_WAIT_SECONDS = 2
_POLL_SECONDS = 0.05
_OLDER_READERS = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL "
    "AND pid != pg_backend_pid() AND age(backend_xmin) > age(%s::xid8::xid)"
)
_HALF_BUILT = (
    "SELECT indexrelid::regclass::text FROM pg_index WHERE NOT indisvalid "
    "AND indrelid = ANY(%s::text[]::regclass[]) AND indexrelid::regclass::text ~ '_cc(new|old)'"
)


def scrub(driver: Driver, *, wait: bool, names: bool) -> bool:
    """Close the connection afterwards: it keeps a lock and a setting."""
    deadline = time.monotonic() + (_WAIT_SECONDS if wait else 0)
    ((now,),) = driver.execute("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")

    def is_clear() -> bool:
        """Take the scrub lock once older snapshots end: VACUUM silently keeps what they see."""
        if driver.execute(_OLDER_READERS, [now]).fetchone():
            return False
        return driver.execute(f"SELECT pg_try_advisory_lock({SCRUB_LOCK})").fetchone() == (True,)

    if not _comes_true(is_clear, deadline):
        return False
    driver.execute(f"SET lock_timeout = '{_WAIT_SECONDS}s'")
    for (index,) in driver.execute(_HALF_BUILT, [list(ERASABLE)]).fetchall():
        driver.execute(f"DROP INDEX CONCURRENTLY {index}")  # left by a scrub that was cut short
    driver.execute(f"VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF) {', '.join(ERASABLE)}")
    if names:  # VACUUM never drops a key that divides two pages of an index
        driver.execute("REINDEX INDEX CONCURRENTLY names_by_name")
    return True


def _comes_true(condition: Callable[[], bool], deadline: float) -> bool:
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
