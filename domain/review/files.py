"""The files that a context document holds: itself or, if it is a diff, those that it changes.

No library reads the diff, because a replay must place a quotation exactly as it was placed then.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

UNNAMED = "(unnamed text)"

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_OCTAL_BYTES = re.compile(r"(?:\\[0-3][0-7]{2})+")
_OPENS_A_DIFF = ("diff ", "--- ", "Index: ", "From ", "commit ")
_HUNK = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_ANY_CHANGE = re.compile(r"^(?:@@ -\d|diff --git )", re.MULTILINE)


class Line(NamedTuple):
    number: int
    """In the new file. A removed line has the number of the one that took its place."""
    mark: str
    """In a diff: "+", "-", a space, or "@" for a line of its own headings."""
    text: str


@dataclass
class File:
    path: str
    lines: list[Line] = field(default_factory=list)


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def files_in(name: str, body: str) -> list[File]:
    body = without_colours(body)
    lines = body.split("\n")
    # What is piped in may open with a summary. Any other file may only be showing a diff.
    expected = name == UNNAMED or name.lower().endswith((".diff", ".patch"))
    if (expected or body.lstrip().startswith(_OPENS_A_DIFF)) and _ANY_CHANGE.search(body):
        return _changed_files(name, lines)
    return [File(name, [Line(number, "", text) for number, text in enumerate(lines, 1)])]


def _changed_files(name: str, lines: list[str]) -> list[File]:
    """The first is whatever comes before any file, such as a commit's message."""
    files, number, old, new, has_hunks = [File(name)], 1, 0, 0, True
    for text in lines:
        mark = text[:1] or " "  # an editor may have trimmed an empty line's space
        if (old > 0 or new > 0) and mark in " +-":
            files[-1].lines.append(Line(max(number, 1), mark, text[1:]))
            old, new, number = old - (mark != "+"), new - (mark != "-"), number + (mark != "-")
            continue
        if text.startswith("diff ") or (text.startswith("--- ") and has_hunks):
            files.append(File(_path(text.rpartition(" b/")[2])))
            number, old, new, has_hunks = 1, 0, 0, False
        if text.startswith(("--- ", "+++ ")) and _path(text[4:]) != "/dev/null":
            files[-1].path = re.sub("^[abciow]/", "", _path(text[4:]))
        elif hunk := _HUNK.match(text):
            old, number, new, has_hunks = int(hunk[1] or 1), int(hunk[2]), int(hunk[3] or 1), True
        files[-1].lines.append(Line(max(number, 1), "@", text))
    return files


def _path(written: str) -> str:
    """Git writes what is not ASCII as octal bytes."""

    def decoded(found: re.Match[str]) -> str:
        return bytes(int(byte, 8) for byte in found[0].split("\\")[1:]).decode(errors="replace")

    return _OCTAL_BYTES.sub(decoded, written.partition("\t")[0].strip().strip('"'))
