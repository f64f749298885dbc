"""A table in the terminal: columns of words, and then columns of figures."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from rich.table import Table

from moothall.adapters.cli.output.terminal import console
from moothall.adapters.formats.styled import safe


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_table(
    words: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in words:
        table.add_column(heading, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*map(safe, row))
    console().print(table)
