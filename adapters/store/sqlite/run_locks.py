"""File locks that allow one runner per debate, and that the OS frees when a process dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from moothall.domain.errors import Conflict, Unavailable

_FOLDER_SECONDS = 5


class FileRunLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, stream: str) -> Iterator[None]:
        path = self._folder / f"{stream}.lock"
        lock = FileLock(path, thread_local=False)  # another thread may be the one to release it
        try:
            with self._whole_folder():
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    raise Conflict("The debate is already being run.") from None
        except OSError as error:
            cause = error.strerror or "another process is stuck"
            raise Unavailable(f"Cannot take the debate's lock: {cause}.") from None
        try:
            yield
        finally:
            with suppress(OSError), self._whole_folder():
                lock.release()
                path.unlink()
            lock.release()

    def _whole_folder(self) -> FileLock:
        """Held for a moment, so that nobody locks a file that is just being removed."""
        return FileLock(self._folder.with_suffix(".lock"), _FOLDER_SECONDS)
