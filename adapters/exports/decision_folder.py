"""The decision files that are in the folder now. Each is read again only when it changes."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from moothall.adapters.files import as_text
from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.adapters.formats.octave.decision_document import SUFFIX, read_decision
from moothall.application.messages.search import OutsideDecision
from moothall.domain.texts import clean


class _Reading(NamedTuple):
    stamp: tuple[int, ...]
    decision: OutsideDecision | None


_last: dict[str, _Reading] = {}
"""Cached by path. Replaced whole, so threads can share it and deleted files' text is dropped."""


def decisions_on_file(folder: Path | None = None) -> list[OutsideDecision]:
    """In order of name. A file that cannot be read is passed over."""
    global _last
    readings = {}
    with suppress(OSError), os.scandir(folder or decisions_folder()) as entries:
        for entry in entries:
            try:
                if entry.name.endswith(SUFFIX) and entry.is_file():
                    readings[entry.path] = _read(entry, _last.get(entry.path))
            except (OSError, UnicodeError):
                continue
    _last = readings
    return [found for path in sorted(readings) if (found := readings[path].decision)]


def _read(entry: os.DirEntry[str], before: _Reading | None) -> _Reading:
    stat = entry.stat()
    stamp = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
    if before and before.stamp == stamp:
        return before
    text = clean(as_text(Path(entry.path).read_bytes()))
    return _Reading(stamp, read_decision(entry.path, clean(entry.name), text))
