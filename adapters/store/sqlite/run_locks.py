"""File locks that allow one runner per debate, and that the OS frees when a process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from moothall.domain.errors import Conflict, Unavailable


class FileRunLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, stream: str) -> Iterator[None]:
        try:
            held = FileLock(self._folder / f"{stream}.lock").acquire(blocking=False)
        except Timeout:
            raise Conflict("The debate is already being run.") from None
        except OSError as error:
            raise Unavailable(f"Cannot take the debate's lock: {error.strerror}.") from None
        with held:
            yield
