"""Which files git would ignore, by the `.gitignore` files above them."""

from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from moothall.adapters.files import read_text
from moothall.domain.errors import InvalidInput

_NAME = ".gitignore"


class GitIgnore:
    def __init__(self, folder: Path) -> None:
        """The files of `folder`'s repository apply or, outside any, those from `folder` down."""
        repositories = (each for each in (folder, *folder.parents) if (each / ".git").exists())
        self._top = next(repositories, folder)
        self._rules = cache(_rules_in)
        if folder != self._top and self.ignores(folder):  # it was asked for all the same
            self._top = folder

    def ignores(self, path: Path) -> bool:
        """The nearest file with a rule for the path decides. Its folders are not judged here."""
        for folder in path.parents:
            if rules := self._rules(folder):
                within = path.relative_to(folder).as_posix() + "/" * path.is_dir()
                if (ignored := rules.check_file(within).include) is not None:
                    return ignored
            if folder == self._top:
                break
        return False


def _rules_in(folder: Path) -> GitIgnoreSpec | None:
    path = folder / _NAME
    try:
        return GitIgnoreSpec.from_lines(read_text(path).split("\n")) if path.is_file() else None
    except ValueError as error:
        raise InvalidInput(f"Cannot use {path}: {error}.") from None
