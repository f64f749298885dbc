"""Reading questions with known answers, from JSON Lines or from a spreadsheet's CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from moothall.adapters.files import read_text
from moothall.application.messages.evaluation import MAX_QUESTIONS, KnownQuestion
from moothall.application.messages.fields import parse
from moothall.domain.errors import InvalidInput

MAX_CHARS = 20_000_000

_NEEDED = ("question", "answer")
_FIELDS = (*_NEEDED, "options", "context")
_SEPARATORS = ",;\t"
_HEADER_WITHIN = 10
_JSON = re.compile(r"\s*+(?:\[\s*+)?(?:\{|\Z)")
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2},(?!000)\d{3}")

_Pairs = Iterable[tuple[str, Any]]


class _BadRow(InvalidInput):
    def __init__(self, line: int, cause: object) -> None:
        super().__init__(f"line {line}: {cause}")


def read_questions(path: Path) -> list[KnownQuestion]:
    """How it begins tells which kind of file it is. Other columns and keys are ignored."""
    text, questions = read_text(path, MAX_CHARS), list[KnownQuestion]()
    try:
        for line, row in (_json_rows if _JSON.match(text) else _csv_rows)(text):
            if len(questions) == MAX_QUESTIONS:
                raise _BadRow(line, f"The file is over the limit of {MAX_QUESTIONS:,} questions.")
            try:
                questions.append(_question(line, row))
            except InvalidInput as error:
                raise _BadRow(line, error) from None
    except _BadRow as error:
        raise InvalidInput(f"{path.name}, {error}") from None
    if not questions:
        raise InvalidInput(f"{path.name} holds no questions.")
    return questions


def _json_rows(text: str) -> Iterator[tuple[int, _Pairs]]:
    for line, written in enumerate(text.split("\n"), 1):
        if not written.strip():
            continue
        try:  # numbers stay as they were written
            row = json.loads(written, parse_int=str, parse_float=str, object_pairs_hook=tuple)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, tuple):
            raise _BadRow(line, "Each line must be one whole JSON object.")
        yield line, row


def _csv_rows(text: str) -> Iterator[tuple[int, _Pairs]]:
    csv.field_size_limit(MAX_CHARS)
    header, separator, rows = _table_in(text)
    for line, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            raise _BadRow(line, f"It has too many cells; put quotes round one with {separator!r}.")
        row = list(zip(header, cells, strict=False))
        key = next((cell.strip() for name, cell in row if _name(name) == "answer"), "")
        if separator == ";" and _THOUSANDS_OR_DECIMALS.fullmatch(key):
            either = f"{key.replace(',', '')} or {key.replace(',', '.')}"
            raise _BadRow(line, f"The answer {key} could be {either}; write one of those.")
        yield line, row


def _table_in(text: str) -> tuple[list[str], str, Iterator[tuple[int, list[str]]]]:
    """The header, its separator and the rows below. A title or Excel's `sep=;` may come first."""
    for separator in _SEPARATORS:
        rows = _filled_rows(text, separator)
        with suppress(_BadRow):  # its quotes do not fit this separator
            for _, header in islice(rows, _HEADER_WITHIN):
                if set(_NEEDED) <= set(map(_name, header)):
                    return header, separator, rows
    raise _BadRow(1, "It is not JSON Lines, and no header names `question` and `answer`.")


def _filled_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it starts on."""
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in rows:
            if any(map(str.strip, cells)):
                yield line, cells
            line = rows.line_num + 1
    except csv.Error:
        raise _BadRow(line, "A quoted cell is not closed, or has a lone quote inside.") from None


def _name(written: str) -> str:
    return written.strip().casefold()


def _question(line: int, row: _Pairs) -> KnownQuestion:
    fields: dict[str, Any] = {}
    for name, value in ((_name(name), value) for name, value in row if _name(name) in _FIELDS):
        if name in fields:
            raise InvalidInput(f"`{name}` is given twice.")
        if isinstance(value, bool):
            value = "yes" if value else "no"
        fields[name] = value.strip() or None if isinstance(value, str) else value
    if isinstance(options := fields.get("options"), str):
        options = _options_in(options)
    if isinstance(options, list):
        fields["options"] = [
            str(each).lower() if isinstance(each, bool) else each for each in options
        ]
    return parse(KnownQuestion, line=line, **fields)


def _options_in(cell: str) -> object:
    if cell.startswith("["):
        try:
            return json.loads(cell, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            raise InvalidInput("`options` begins with [, and is no JSON list.") from None
    options = [each for each in cell.split("\n" if "\n" in cell else "|") if each.strip()]
    if len(options) < 2:
        raise InvalidInput("`options` needs two or more, with | or a line break between them.")
    return options
