"""A report's rows as CSV or JSON, a piece at a time."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from pydantic import BaseModel

from moothall.adapters.formats.printable import to_json, visible

# After NFKC, which turns full-width and small forms into these. Some spaces have no width.
_FORMULA = re.compile("[\\s\u200b-\u200f\u2060\ufeff]*[=+\\-\u2212@\t\r]")


def defuse(text: str) -> str:
    """A leading apostrophe makes a spreadsheet read the cell as text."""
    runs = _FORMULA.match(unicodedata.normalize("NFKC", text))
    return "'" + visible(text) if runs else visible(text)


def csv_pieces(columns: Iterable[str], rows: Iterable[BaseModel]) -> Iterator[str]:
    return csv_lines(columns, (row.model_dump(mode="json").values() for row in rows))


def csv_lines(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """RFC 4180. Text is always quoted and numbers never are; unknown is an empty cell."""
    for cells in chain([columns], rows):
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, cells))
        yield line.getvalue()


def json_pieces(rows: Iterable[BaseModel]) -> Iterator[str]:
    """Together, one document: `{"rows": [...]}`."""
    opening = separator = '{\n  "rows": [\n'
    for row in rows:
        lines = to_json(row.model_dump(mode="json")).rstrip().split("\n")
        yield separator + "\n".join(f"    {line}" for line in lines)
        separator = ",\n"
    yield to_json({"rows": []}) if separator == opening else "\n  ]\n}\n"


def _cell(value: object) -> object:
    if isinstance(value, dict):
        value = [f"{name} {count}" for name, count in value.items()]
    if isinstance(value, list):
        return ", ".join(map(defuse, value))
    return defuse(value) if isinstance(value, str) else value
