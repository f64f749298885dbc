"""Opening a store that may not be written, such as an auditor's copy, and leaving it untouched."""

import os
import shutil
import stat
import threading
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.adapters.store.search.memory_index import MemoryIndex
from moothall.adapters.store.sqlite.store import SqliteStore
from moothall.adapters.store.transaction import SqlSnapshot, SqlTransaction


def is_read_only(database: Path) -> bool:
    """The mode counts too, so that root does not change a copy that was marked read-only."""
    return database.is_file() and not all(
        os.access(path, os.W_OK)
        and path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
        for path in (database, database.parent)
    )


class ReadOnlyStore:
    """Reads the file in place. A read model that must be built goes into a private copy."""

    def __init__(self, database: Path) -> None:
        self._files = [database, database.with_name(f"{database.name}-wal")]
        self._opened, self._copying = ExitStack(), threading.Lock()
        self._store = self._in_place = self._open(database, immutable=True)
        wal = self._files[1]
        if (wal.exists() and wal.stat().st_size) or not self._store.is_current():
            self._private_copy()

    def reading(self) -> AbstractContextManager[SqlSnapshot]:
        return self._store.reading()

    def writing(self) -> AbstractContextManager[SqlTransaction]:
        return self._private_copy().writing()

    def scrub(self, *, wait: bool = True, names: bool = False) -> bool:
        return False

    index_of = staticmethod(MemoryIndex)

    def close(self) -> None:
        self._opened.close()

    def _private_copy(self) -> SqliteStore:
        with self._copying:
            if self._store is self._in_place:
                folder = Path(self._opened.enter_context(TemporaryDirectory(prefix="moothall-")))
                for path in filter(Path.exists, self._files):
                    shutil.copyfile(path, folder / path.name)
                self._store = self._open(folder / self._files[0].name, immutable=False)
        return self._store

    def _open(self, path: Path, *, immutable: bool) -> SqliteStore:
        return self._opened.enter_context(closing(SqliteStore(path, immutable=immutable)))
