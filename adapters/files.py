"""Reading the files that users bring, and writing those they ask for."""

import io
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from moothall.domain.errors import InvalidInput
from moothall.domain.values import MAX_TEXT_CHARS

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def as_text(data: bytes) -> str:
    """Every file that a user brings becomes text here. Raises UnicodeError if it is not text."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "utf-8")  # it takes a coloured log for binary


def unreadable(path: Path | str, error: OSError | UnicodeError) -> InvalidInput:
    cause = error.strerror if isinstance(error, OSError) else "it is not text; save it as UTF-8"
    return InvalidInput(f"Cannot read {path}: {cause}.")


def read_text(path: Path | None, limit: int = MAX_TEXT_CHARS) -> str:
    """A file, or standard input for None. Reading stops at the limit on its characters."""
    name, most = path or "standard input", 4 * (limit + 1)
    try:
        with open(path or 0, "rb", closefd=path is not None) as file:
            data = file.read(most)
        if len(data) < most:
            text = io.StringIO(as_text(data), newline=None).read()
            if len(text) <= limit:
                return text
    except (OSError, UnicodeError) as error:
        raise unreadable(name, error) from None
    raise InvalidInput(f"Cannot use {name}: it is over the limit of {limit:,} characters.")


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def drafted(draft: Path, text: str, mode: int = 0o666) -> Iterator[Path]:
    """The whole text, on disk, under a name that no reader looks for."""
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"Cannot make the folder {path}: {error.strerror}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.") from None


def place_of_fault(path: Path, fault: Mapping[str, Any]) -> str:
    """For one of pydantic's errors. A missing key has no line, so its table's is given."""
    return place_in_toml(path, fault["loc"][:-1] if fault["type"] == "missing" else fault["loc"])


def place_in_toml(path: Path, keys: Sequence[int | str]) -> str:
    """The file and the line that sets this value, since the TOML parser keeps no positions."""
    lines, line = read_text(path).split("\n"), None
    for key, index in zip(keys, [*keys[1:], 0], strict=False):
        if isinstance(key, str):
            name = re.escape(key).replace("_", "[_-]")
            sets = re.compile(rf"""\s*\[*["']?{name}["']?\s*[=\].]""", re.IGNORECASE)
            found = [n for n in range(line or 0, len(lines)) if sets.match(lines[n])]
            nth = index if isinstance(index, int) and index < len(found) else 0
            line = found[nth] if found else line
    return str(path) if line is None else f"{path}, line {line + 1}"
