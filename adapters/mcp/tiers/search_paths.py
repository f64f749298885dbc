"""Looking for a file in several places."""

import os
from collections.abc import Iterable
from pathlib import Path

USER_FOLDER = Path("~/.debate-hall")


def first_file(candidates: Iterable[Path | str]) -> Path | None:
    """Only a regular file counts: reading a pipe or a device might never end."""
    # Unlike pathlib, os.path raises nothing for an unknown user or an impossible name.
    paths = map(os.path.expanduser, candidates)
    return next((Path(path).absolute() for path in filter(os.path.isfile, paths)), None)
