"""The reports as charts. Sizes are proportions, so a chart fits any width."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from moothall.adapters.formats.phrases import spaced
from moothall.adapters.formats.report_layouts import speaker_name
from moothall.application.messages.reports import AgreementLine, UsageLine

MOST_COLUMNS = 45
_MOST_BARS = 6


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


def over_time(counts: Mapping[tuple[str, str], int], kinds: Sequence[str]) -> Chart:
    """`counts` is by day and kind, and not empty."""
    days = {day: date.fromisoformat(day) for day, _ in counts}
    first, last = min(days.values()), max(days.values())
    fitting = (unit for unit in _UNITS if unit.number(last) - unit.number(first) < MOST_COLUMNS)
    unit = next(fitting, _UNITS[-1])
    grouped: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for (day, kind), count in counts.items():
        grouped[unit.number(days[day])][kind] += count
    peak = max(group.total() for group in grouped.values())
    numbers = range(unit.number(first), unit.number(last) + 1)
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


class Bar(NamedTuple):
    name: str
    figure: str
    share: float


class Ranking(NamedTuple):
    heading: str
    bars: list[Bar]


def usage_rankings(rows: Sequence[UsageLine]) -> list[Ranking]:
    calls = [(speaker_name(row), row.calls) for row in rows]
    waits = [(speaker_name(row), row.mean_latency_ms or 0) for row in rows]
    return [_amounts("Most calls", calls, ""), _amounts("Longest mean wait", waits, " ms")]


def agreement_rankings(rows: Sequence[AgreementLine]) -> list[Ranking]:
    named = [(f"{spaced(row.seat)}, {speaker_name(row)}", row) for row in rows]
    dissent = [(name, row.dissented, row.agreed + row.dissented) for name, row in named]
    change = [(name, row.changed, row.revoted) for name, row in named]
    return [_rates("Dissents most", dissent), _rates("Changes its vote most", change)]


def _amounts(heading: str, amounts: Sequence[tuple[str, int]], unit: str) -> Ranking:
    most = max((amount for _, amount in amounts), default=0)
    return _ranked(heading, [Bar(name, f"{n:,}{unit}", n / most) for name, n in amounts if n])


def _rates(heading: str, rates: Sequence[tuple[str, int, int]]) -> Ranking:
    return _ranked(heading, [Bar(name, f"{n:,} of {of:,}", n / of) for name, n, of in rates if n])


def _ranked(heading: str, bars: list[Bar]) -> Ranking:
    return Ranking(heading, sorted(bars, key=lambda bar: -bar.share)[:_MOST_BARS])
