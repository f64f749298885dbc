"""Counts by day as stacked columns. All measures are percentages, so the picture fits any width."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from moothall.application.reports.trends import Occasion

MOST_COLUMNS = 45
_FEWEST_COLUMNS = 7


class Unit(NamedTuple):
    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


# Day 1 was a Monday.
_UNITS = (
    Unit("day", date.toordinal, lambda n: str(date.fromordinal(n))),
    Unit("week", lambda d: (d.toordinal() - 1) // 7, lambda n: str(date.fromordinal(n * 7 + 1))),
    Unit("month", lambda d: d.year * 12 + d.month - 1, lambda n: f"{n // 12}-{n % 12 + 1:02}"),
    Unit("year", lambda d: d.year, str),
)


class Block(NamedTuple):
    kind: str
    top: float
    height: float


class Column(NamedTuple):
    label: str
    counts: Counter[str]
    blocks: list[Block]


@dataclass(frozen=True)
class Chart:
    unit: str
    columns: list[Column]
    peak: int
    totals: dict[str, int]
    """Of the kinds that occur, from the bottom of a column up."""


def over_time(counts: Mapping[Occasion, int], kinds: Sequence[str]) -> Chart:
    """`counts` is not empty. A lone day is shown after the empty days that led up to it."""
    days = {day: date.fromisoformat(day) for day, _ in counts}
    first, last = min(days.values()), max(days.values())
    fitting = (unit for unit in _UNITS if unit.number(last) - unit.number(first) < MOST_COLUMNS)
    unit = next(fitting, _UNITS[-1])
    grouped: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for (day, kind), count in counts.items():
        grouped[unit.number(days[day])][kind] += count
    peak, end = max(group.total() for group in grouped.values()), unit.number(last)
    numbers = range(min(unit.number(first), end - _FEWEST_COLUMNS + 1), end + 1)
    totals = sum(grouped.values(), Counter[str]())
    return Chart(
        unit.name,
        [Column(unit.label(n), grouped[n], _stack(grouped[n], kinds, peak)) for n in numbers],
        peak,
        {kind: totals[kind] for kind in kinds if totals[kind]},
    )


def _stack(counts: Counter[str], kinds: Sequence[str], peak: int) -> list[Block]:
    blocks, top = [], 100.0
    for kind in filter(counts.get, kinds):
        height = 100 * counts[kind] / peak
        top -= height
        blocks.append(Block(kind, round(top, 2), round(height, 2)))
    return blocks
