"""A table with a line for each row: columns of words, and then columns of figures."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rich.cells import cell_len, set_cell_size
from rich.console import Console

from moothall.adapters.cli.output.terminal import say
from moothall.adapters.formats.printable import visible

_GAP = "  "
_USUAL = 28  # a whole cell that is longer gets its row a layout of its own
_READABLE = 20  # a spare column goes before any is cut shorter than this
_LEAST = 10

Row = Sequence[str]
Widths = dict[int, int]
"""By the index of each column that is shown."""


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_table(
    words: Sequence[str],
    figures: Sequence[str],
    rows: Iterable[Row],
    *,
    cut: Sequence[str] = (),
    spare: Sequence[str] = (),
) -> None:
    """To fit a screen, the `cut` columns are shortened and the `spare` ones go, in that order.

    Any other cell is whole, so that an id can be copied. A pipe gets everything.
    """
    head = [*words, *figures]
    columns = _Columns(len(words), [*map(head.index, cut)], [*map(head.index, spare)], _room())
    body = [[visible(" ".join(cell.split())) for cell in row] for row in rows]
    widths = columns.fit([head, *body])
    usual = [row for row in body if not columns.is_unusual(row)]
    if usual and len(widths) < len(head):  # one long id must not cost every row its columns
        widths = columns.fit([head, *usual])
    say(columns.line(head, widths), "dim")
    fitted = ((row, widths if columns.holds(row, widths) else columns.fit([row])) for row in body)
    if lines := [columns.line(row, own) for row, own in fitted]:
        say("\n".join(lines))
    if left_out := [heading for at, heading in enumerate(head) if at not in widths]:
        say(
            f"No room for: {', '.join(left_out)}. Widen the window, or pipe it.", "dim", stderr=True
        )


def _room() -> int:
    screen = Console()
    return screen.width if screen.is_terminal or "COLUMNS" in os.environ else sys.maxsize


@dataclass(frozen=True)
class _Columns:
    of_words: int
    cut: Sequence[int]
    spare: Sequence[int]
    room: int

    def fit(self, rows: Sequence[Row]) -> Widths:
        """Wider than the room only if the cells that must be whole are."""
        widths = dict(enumerate(max(map(cell_len, cells)) for cells in zip(*rows, strict=True)))
        for at in self.spare:
            if not self._fits(self._capped(widths, _READABLE)):
                del widths[at]
        most = min(max(widths.values()), self.room)
        caps = (self._capped(widths, cap) for cap in range(most, _LEAST, -1))
        return next(filter(self._fits, caps), self._capped(widths, _LEAST))

    def is_unusual(self, row: Row) -> bool:
        return not self.holds(row, dict.fromkeys(range(len(row)), _USUAL))

    def holds(self, row: Row, widths: Widths) -> bool:
        return all(at in self.cut or cell_len(row[at]) <= width for at, width in widths.items())

    def line(self, row: Row, widths: Widths) -> str:
        return _GAP.join(self._cell(at, row[at], width) for at, width in widths.items()).rstrip()

    def _cell(self, at: int, text: str, width: int) -> str:
        if cell_len(text) > width:
            return set_cell_size(text, width - 1) + "\u2026"
        padding = " " * (width - cell_len(text))
        return text + padding if at < self.of_words else padding + text

    def _capped(self, widths: Widths, cap: int) -> Widths:
        return {at: min(width, cap) if at in self.cut else width for at, width in widths.items()}

    def _fits(self, widths: Widths) -> bool:
        return sum(widths.values()) + len(_GAP) * (len(widths) - 1) <= self.room
