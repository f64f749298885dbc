"""Reading files, folders and patterns as context, and saying what was left out."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from moothall.adapters.context.documents import NO_TEXT_ON_PAGE, Unusable, text_of
from moothall.adapters.context.git_ignore import GitIgnore
from moothall.adapters.files import unreadable
from moothall.application.messages.context import (
    MAX_FILE_BYTES,
    ContextDocument,
    bytes_in,
    require_within_limits,
)
from moothall.domain.errors import InvalidInput
from moothall.domain.texts import clean


@dataclass
class Context:
    documents: list[ContextDocument] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why, by path. A folder stands for all that is in it."""


def read_context(paths: Iterable[str | Path | None]) -> Context:
    """None is standard input. A file that is named is read even if it is hidden or ignored."""
    reader = _Reader()
    for given in paths:
        try:
            if given is None:
                reader.add(None, text_of("standard input", _bytes_of(0)))
            else:
                reader.add_path(Path(given))
        except OSError as error:
            raise unreadable(given or "standard input", error) from None
    return reader.context


class _Reader:
    def __init__(self) -> None:
        self.context = Context()
        self._size = 0
        self._read: set[Path] = set()
        self._named_from = Path()
        self._usable = 0

    def add(self, name: str | None, text: str) -> None:
        documents = self.context.documents
        require_within_limits(len(documents) + 1, self._size + len(text))
        documents.append(ContextDocument(name=name, text=text))
        self._size += bytes_in(documents[-1])
        require_within_limits(len(documents), self._size)
        self.context.left_out.pop(name or "", None)
        if pages := text.count(f"]\n{NO_TEXT_ON_PAGE}"):
            self.context.left_out[f"{pages} of the pages of {name}"] = "it has no text"

    def add_path(self, given: Path) -> None:
        is_pattern = glob.has_magic(str(given)) and not os.path.lexists(given)
        fixed = takewhile(lambda part: not (is_pattern and glob.has_magic(part)), given.parts)
        base = _absolute(Path(*fixed))
        # Nothing above a path from elsewhere goes on the record, since it may name its owner.
        near = not given.is_absolute() or base.is_relative_to(Path.cwd())
        self._named_from, self._usable = Path.cwd() if near else base.parent, 0
        if is_pattern:
            self._add_matches(given, base)
        elif base.is_dir():
            self._add_folder(base, GitIgnore(base))
        else:
            self._add_file(base)
        if not self._usable:
            found = "matches no file" if is_pattern else "holds no file"
            raise InvalidInput(
                f"{given} {found} that can be used; hidden and ignored ones are not."
            )

    def _add_matches(self, pattern: Path, base: Path) -> None:
        ignore = GitIgnore(base)
        # Unlike pathlib's, this one passes over hidden files, and takes `**` for files too.
        matches = glob.glob(os.path.relpath(pattern, base), root_dir=base, recursive=True)  # noqa: PTH207
        for path in sorted(_absolute(base / match) for match in matches):
            folders = takewhile(lambda folder: folder != base, path.parents)
            if all(self._admits(each, ignore) for each in reversed(list(folders))):
                self._add_found(path, ignore)

    def _add_folder(self, folder: Path, ignore: GitIgnore) -> None:
        for path in sorted(folder.iterdir()):
            self._add_found(path, ignore)

    def _add_found(self, path: Path, ignore: GitIgnore) -> None:
        try:
            if not self._admits(path, ignore):
                return
            if path.is_dir():
                self._add_folder(path, ignore)
            else:
                self._add_file(path)
        except Unusable as error:
            self._leave_out(path, error.why)
        except OSError as error:
            self._leave_out(path, f"it cannot be read ({error.strerror})")

    def _admits(self, path: Path, ignore: GitIgnore) -> bool:
        if path.name.startswith("."):
            self._leave_out(path, "it is hidden")
        elif ignore.ignores(path):
            self._leave_out(path, "it is in .gitignore")
        elif path.is_symlink() or not (path.is_file() or path.is_dir()):  # it may lead anywhere
            self._leave_out(path, "it is a link or a special file")
        else:
            return True
        return False

    def _add_file(self, path: Path) -> None:
        if path not in self._read:
            name = self._name(path)
            self.add(name, text_of(name, _bytes_of(path)))
            self._read.add(path)
        self._usable += 1

    def _leave_out(self, path: Path, why: str) -> None:
        if path not in self._read:
            self.context.left_out[self._name(path) + "/" * path.is_dir()] = why

    def _name(self, path: Path) -> str:
        return clean(Path(os.path.relpath(path, self._named_from)).as_posix())


def _absolute(path: Path) -> Path:
    """Links are not resolved, so that a file keeps the name that it was given by."""
    return Path(os.path.normpath(path.absolute()))


def _bytes_of(source: Path | int) -> bytes:
    with open(source, "rb", closefd=isinstance(source, Path)) as file:
        return file.read(MAX_FILE_BYTES + 1)
