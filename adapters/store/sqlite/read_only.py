"""Opening a store that may not be written, such as an auditor's copy, and leaving it untouched."""

import os
import shutil
import stat
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.adapters.store.sqlite.store import SqliteStore
from moothall.application.projections.catch_up import is_up_to_date
from moothall.application.projections.projection import Projection


def is_read_only(database: Path) -> bool:
    """The mode counts too, so that root does not change a copy that was marked read-only."""
    return database.is_file() and not all(
        os.access(path, os.W_OK)
        and path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
        for path in (database, database.parent)
    )


def open_read_only(database: Path, *needed: Projection) -> SqliteStore:
    """In place if it is whole and current. Otherwise a private copy is brought up to date."""
    wal = database.with_name(f"{database.name}-wal")
    if not (wal.exists() and wal.stat().st_size):
        store = SqliteStore(database, immutable=True)
        if store.is_current() and is_up_to_date(store, *needed):
            return store
        store.close()
    return _PrivateCopy([path for path in (database, wal) if path.exists()])


class _PrivateCopy(SqliteStore):
    def __init__(self, files: list[Path]) -> None:
        self._folder = TemporaryDirectory(prefix="moothall-")
        copies = [shutil.copyfile(path, Path(self._folder.name, path.name)) for path in files]
        super().__init__(copies[0])

    def close(self) -> None:
        super().close()
        self._folder.cleanup()
