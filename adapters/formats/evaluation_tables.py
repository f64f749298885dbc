"""An evaluation as tables and sentences, for the terminal and the dashboard, and as CSV."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moothall.adapters.formats.phrases import OFFLINE_NOTICE, counted, spaced
from moothall.adapters.formats.tables import csv_lines
from moothall.application.messages.evaluation import (
    EvaluationComparison,
    EvaluationReport,
    EvaluationSummary,
)
from moothall.domain.evaluation.figures import Accuracy, Figures, PairedTest
from moothall.domain.evaluation.scoring import DEBATE, VOTE

_FINDINGS = {
    "better": "better",
    "worse": "worse",
    "same": "within 5 points",
    "too_few": "too few questions to tell",
}
_PAIRED = (
    "Won and lost count the questions where the two differ; the p-value is from an exact sign test."
)


class Table(NamedTuple):
    title: str
    words: Sequence[str]
    """The headings of the columns of text, which come before those of `figures`."""
    figures: Sequence[str]
    rows: Sequence[Sequence[str]]
    legend: str = ""


def seats_line(summary: EvaluationSummary) -> str:
    models = dict.fromkeys(filter(None, summary.seats.values()))
    return f"{summary.protocol}, with {', '.join(models)}"


def accuracy_words(figures: Accuracy) -> tuple[str, str]:
    """The share that is right, and its interval."""
    if figures.low is None or figures.high is None:
        return "", ""
    return f"{figures.right / figures.of:.1%}", f"{100 * figures.low:.1f}-{figures.high:.1%}"


def cost_cell(figures: Figures) -> str:
    return "?" if figures.cost is None else f"{figures.cost:,.4f} {figures.currency or ''}".strip()


def warnings(report: EvaluationReport) -> Iterator[str]:
    if report.offline:
        yield OFFLINE_NOTICE
    if any(figures.failed for figures in report.set_ups.values()):
        yield "Some calls failed. A failure counts as not right, so it weighs against its set-up."
    if unfinished := report.debate.unfinished:
        yield f"{counted(unfinished, 'debate')} did not finish; only finished parts are scored."
    if report.erased:
        yield f"{counted(report.erased, 'debate')} cannot be scored, since a part is erased."


def report_tables(report: EvaluationReport) -> list[Table]:
    set_ups = report.set_ups.items()
    seats, leading = dict(report.seat_changes), {DEBATE, report.advice.best}
    telling = [c for c in report.comparisons if leading & {c.first, c.second}]
    levels = (VOTE, report.vote_agreement), (DEBATE, report.debate_agreement)
    return [
        Table(
            "Accuracy",
            ["set-up"],
            ["right", "wrong", "undecided", "failed", "accuracy", "95% interval"],
            [
                [name, *_counts(f.right, f.wrong, f.undecided, f.failed), *accuracy_words(f)]
                for name, f in set_ups
            ],
            "A model is its blind first answer; the vote is the commonest of those.",
        ),
        Table(
            "What it took",
            ["set-up"],
            ["calls", "tokens", "cost", "seconds a question"],
            [[name, *_counts(f.calls, f.tokens), cost_cell(f), _wait(f)] for name, f in set_ups],
            "? is unknown. The debate's figures include the blind answers.",
        ),
        Table(
            "Head to head",
            ["set-up", "against", "finding"],
            ["won", "lost", "p-value"],
            [[c.first, c.second, _FINDINGS[c.finding], *_test(c)] for c in telling],
            _PAIRED,
        ),
        Table(
            "What debating changed",
            ["answers"],
            ["of the vote", "of the seats"],
            [
                ["in all" if move == "of" else spaced(move), *_counts(moved, seats[move])]
                for move, moved in report.changes
            ],
            "From the blind vote to the debate, and from each seat's first answer to its last.",
        ),
        Table(
            "Accuracy by agreement",
            ["set-up", "seats that agree"],
            ["answers", "right", "accuracy", "95% interval"],
            [
                [
                    name,
                    f"{level.agreeing} of {level.seats}",
                    *_counts(level.of, level.right),
                    *accuracy_words(level),
                ]
                if level.agreeing
                else [name, "no answer won", *_counts(level.of), "", "", ""]
                for name, own in levels
                for level in own
            ],
        ),
    ]


def comparison_table(compared: EvaluationComparison) -> Table:
    return Table(
        f"On the {counted(compared.questions, 'question')} in both",
        ["set-up", "the first is"],
        ["first", "second", "won", "lost", "p-value", "calls", "cost"],
        [
            [
                each.set_up,
                _FINDINGS[each.comparison.finding],
                *(accuracy_words(figures)[0] for figures in (each.first, each.second)),
                *_test(each.comparison),
                " : ".join(_counts(each.first.calls, each.second.calls)),
                " : ".join(map(cost_cell, (each.first, each.second))),
            ]
            for each in compared.set_ups
        ],
        _PAIRED,
    )


def set_ups_csv(report: EvaluationReport) -> Iterator[str]:
    rows = ([name, *figures.model_dump().values()] for name, figures in report.set_ups.items())
    return csv_lines(["set_up", *Figures.model_fields], rows)


def questions_csv(report: EvaluationReport) -> Iterator[str]:
    own = ("question", "repeat", "id", "topic", "key", "answer")
    rows = (
        [*(getattr(line, name) for name in own), *map(line.marks.get, report.set_ups)]
        for line in report.debates
    )
    return csv_lines([*own, *report.set_ups], rows)


def _counts(*numbers: int | None) -> list[str]:
    return ["?" if number is None else f"{number:,}" for number in numbers]


def _wait(figures: Figures) -> str:
    asked = figures.of + figures.unfinished
    return f"{figures.seconds / asked:,.1f}" if asked else ""


def _test(comparison: PairedTest) -> list[str]:
    p = "<0.001" if comparison.p < 0.001 else f"{comparison.p:.3f}"
    return [*_counts(comparison.wins, comparison.losses), p]
