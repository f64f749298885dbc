"""Each set-up's accuracy against what it took, as proportions of a plot of any size."""

from decimal import Decimal
from typing import NamedTuple

from moothall.adapters.formats.evaluation_tables import accuracy_words
from moothall.application.messages.evaluation import EvaluationReport
from moothall.domain.evaluation.advice import amount_of

_FURTHEST = 0.94  # of the axis, so that the dearest point stays clear of the edge


class Point(NamedTuple):
    name: str
    words: str
    x: float
    y: float
    """In per cent from the top, as are the two ends of its interval."""
    top: float
    bottom: float


class Plot(NamedTuple):
    axis: str
    ticks: list[str]
    points: list[Point]


def accuracy_plot(report: EvaluationReport) -> Plot:
    measure, set_ups = report.advice.by, report.set_ups
    currency = next((each.currency for each in set_ups.values() if each.currency), "at your prices")
    unit = currency if measure == "cost" else measure
    spent = {name: amount_of(figures, measure) for name, figures in set_ups.items() if figures.of}
    end = (max(spent.values(), default=0) or 1) / _FURTHEST
    points = []
    for name, amount in spent.items():
        figures = set_ups[name]
        shares = (figures.accuracy, figures.high, figures.low)
        share, interval = accuracy_words(figures)
        words = f"{share} right ({interval}), {_figure(amount)} {unit} a question"
        heights = (round(100 - 100 * (each or 0), 2) for each in shares)
        points.append(Point(name, words, round(100 * amount / end, 2), *heights))
    axis = f"Cost of a question, {unit}" if measure == "cost" else f"{measure.title()} a question"
    return Plot(axis, [_figure(end * part) for part in (0, 0.5, 1)], points)


def _figure(amount: float) -> str:
    """To three significant digits, with no exponent."""
    return f"{Decimal(f'{amount:.3g}'):,f}"
