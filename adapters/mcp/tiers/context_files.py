"""Reading a run's context files, and saying which were left out or cut."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from moothall.adapters.files import as_text
from moothall.adapters.mcp.tiers.search_paths import first_file
from moothall.application.messages.commands import ContextDocument
from moothall.domain.errors import InvalidInput
from moothall.domain.texts import clean

MAX_FILES, MAX_FILE_CHARS, MAX_TOTAL_CHARS = 20, 10_000, 100_000
MAX_MEGABYTES = 64


class Skipped(TypedDict):
    path: str
    reason: str


def read_context(paths: Sequence[str]) -> tuple[list[ContextDocument], list[Skipped]]:
    if len(paths) > MAX_FILES:
        raise InvalidInput(f"`context_files` names {len(paths)} files; the limit is {MAX_FILES}.")
    documents, skipped, room = [], [], MAX_TOTAL_CHARS
    for path in paths:
        text, reason = _read(path, min(room, MAX_FILE_CHARS))
        if text:
            documents.append(ContextDocument(name=path, text=text))
            room -= len(text)
        if reason:
            skipped.append(Skipped(path=clean(path), reason=reason))
    return documents, skipped


def _read(given: str, most: int) -> tuple[str, str | None]:
    """As much of the file as may be used, and why that is not all of it."""
    path = Path(given)
    if not path.is_absolute() or ".." in path.parts:
        return "", "skipped: the path must be absolute, with no '..'"
    if not first_file([path]):
        return "", "skipped: it is missing, or not a regular file"
    if not most:
        return "", f"skipped: earlier files reached the limit of {MAX_TOTAL_CHARS:,} characters"
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            return "", f"skipped: it is over the limit of {MAX_MEGABYTES} MB"
        # Whole, since a cut through a character would hide the encoding.
        text = io.StringIO(as_text(path.read_bytes()), newline=None).read(most + 1)
    except OSError as error:
        return "", f"skipped: it cannot be read ({error.strerror})"
    except UnicodeError:
        return "", "skipped: it is not text"
    if not text[:most].strip():
        return "", "skipped: it is empty"
    return text[:most], f"cut to its first {most:,} characters" if len(text) > most else None
