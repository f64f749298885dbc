"""Reading the files that users bring."""

import tomllib
from pathlib import Path
from typing import Any

from moothall.domain.errors import InvalidInput
from moothall.domain.values import MAX_TEXT_CHARS

ENCODING = "utf-8-sig"


def unreadable(path: Path | str, error: OSError | UnicodeDecodeError) -> InvalidInput:
    cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
    return InvalidInput(f"Cannot read {path}: {cause}.")


def read_text(path: Path | None) -> str:
    """A file, or standard input for None. Reading stops at the limit on a text's length."""
    name = path or "standard input"
    try:
        with open(path or 0, encoding=ENCODING, closefd=path is not None) as file:
            text = file.read(MAX_TEXT_CHARS + 1)
    except (OSError, UnicodeDecodeError) as error:
        raise unreadable(name, error) from None
    if len(text) > MAX_TEXT_CHARS:
        raise InvalidInput(
            f"Cannot use {name}: it is over the limit of {MAX_TEXT_CHARS:,} characters."
        )
    return text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.") from None
