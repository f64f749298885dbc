"""Which rows are on a page. Pages count from 1, and rows from 0."""

import math
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Paging:
    number: int
    last: int
    size: int

    @classmethod
    def nearest(cls, number: int | None, total: int, size: int) -> Self:
        """With no number, the last page. With no rows, there is one empty page."""
        last = max(1, math.ceil(total / size))
        return cls(last if number is None else max(1, min(number, last)), last, size)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)


def page_of_row(row: int, size: int) -> int:
    return row // size + 1
