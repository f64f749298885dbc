"""An evaluation in the terminal."""

from moothall.adapters.cli.output.table import Format, print_table
from moothall.adapters.cli.output.terminal import print_document, print_json, say
from moothall.adapters.formats import evaluation_tables as tables
from moothall.adapters.formats.phrases import counted, some_of
from moothall.application.messages.evaluation import EvaluationReport, EvaluationRun, Stop

_STOPS: dict[Stop, str] = {
    "interrupted": "It was interrupted",
    "tokens": "It reached --max-tokens, which counts earlier runs too",
    "cost": "It reached --max-cost, which counts earlier runs too",
    "seconds": "It reached --max-seconds",
    "no_replies": "It stopped, since no model was replying",
}


def print_report(report: EvaluationReport, shape: Format) -> None:
    if shape is Format.JSON:
        print_json(report)
    elif shape is Format.CSV:
        print_document("".join(tables.set_ups_csv(report)))
    else:
        say(f"{report.name}: {counted(report.questions, 'question')}", "bold")
        say(tables.seats_line(report), "dim")
        for table in tables.report_tables(report):
            print_titled(table)
        say(f"\n{report.advice.sentence}", "bold")
    for warning in tables.warnings(report):
        say(warning, "yellow", stderr=shape is not Format.TABLE)


def print_titled(table: tables.Table) -> None:
    say(f"\n{table.title}", "bold")
    print_table(table.words, table.figures, table.rows, cut=table.words)
    if table.legend:
        say(table.legend, "dim")


def explain_run(run: EvaluationRun) -> None:
    if run.taken_out:
        gone = counted(run.taken_out, "debate")
        say(f"Took out {gone}, on questions that the file no longer has.", "yellow", stderr=True)
    if run.skipped_lines:
        lines = some_of([*map(str, run.skipped_lines)])
        advice = "To ask one all the same, move it to the end of the file."
        say(
            f"Not asked, as an erased question stood there: line {lines}. {advice}",
            "yellow",
            stderr=True,
        )
    if run.last_failure:
        say(f"The last failure: {run.last_failure}", "red", stderr=True)
    if run.left:
        why = f"{_STOPS[run.stopped]}. " if run.stopped else ""
        todo = f"Still to finish: {counted(run.left, 'debate')}"
        again = "again with a higher limit" if run.stopped in ("tokens", "cost") else "again"
        say(f"{why}{todo}. Run it {again} to go on; no reply is paid for twice.", stderr=True)
    elif not run.asked:
        say("Every question was on record already, so no model was called.", "dim", stderr=True)
