"""`eval`, and `evals list`, `show` and `compare`."""

import asyncio
import signal
from contextlib import aclosing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import flags
from moothall.adapters.cli.output.estimate import print_estimate
from moothall.adapters.cli.output.evaluation import explain_run, print_report, print_titled
from moothall.adapters.cli.output.table import Format, print_table
from moothall.adapters.cli.output.terminal import (
    Exit,
    print_document,
    print_json,
    progress_bar,
    say,
)
from moothall.adapters.formats.evaluation_tables import comparison_table, questions_csv, seats_line
from moothall.adapters.formats.phrases import OFFLINE_NOTICE
from moothall.adapters.formats.questions_file import read_questions
from moothall.application.messages import evaluation as messages
from moothall.application.messages.fields import parse
from moothall.domain.errors import NotFound

if TYPE_CHECKING:
    from moothall.application.app import Client

_GRACE_SECONDS = 20

app = typer.Typer(no_args_is_help=True, help="Read and compare what `eval` measured.")

Shape = Annotated[Format, Option("--format", case_sensitive=False)]


def evaluate(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            readable=False,
            help="JSON Lines or CSV: question, answer, and perhaps options and context.",
        ),
    ],
    calls: flags.Calls,
    budgets: flags.Budgets,
    protocol: Annotated[
        str, Option(metavar="NAME|FILE", help="answer, council or a TOML file.")
    ] = "answer",
    quick: Annotated[bool, Option("--quick", help="End if the blind round is unanimous.")] = False,
    name: Annotated[str | None, Option(help="By default from the file and the set-up.")] = None,
    limit: Annotated[int | None, Option(help="Ask only the first so many questions.")] = None,
    repeat: Annotated[int, Option(help="Ask each question so many times.")] = 1,
    concurrency: Annotated[
        int | None, Option(help="Debates at once, and calls in flight to one server.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the file, estimate the cost, and call nobody.")
    ] = False,
    shape: Shape = Format.TABLE,
    as_json: args.Json = False,
) -> None:
    """Measure each model, a vote and the debate on questions whose answers you know."""
    limits = budgets.fields()
    chosen = {"protocol": flags.protocol_given(protocol), "quick": quick}
    assignment = parse(
        messages.Assignment,
        file=file.name,
        questions=read_questions(file),
        set_up=parse(messages.SetUp, prices=limits.pop("prices"), **chosen, **calls.fields()),
        name=name,
        limit=limit,
        repeat=repeat,
        **limits,
    )
    shape = Format.JSON if as_json else shape
    if dry_run:
        estimate = args.query(messages.EstimateEvaluation(assignment=assignment))
        (print_json if shape is Format.JSON else print_estimate)(estimate)
        return
    with args.connect(concurrency=concurrency) as client:
        run = asyncio.run(_run(client, assignment))
        with suppress(NotFound):  # it was stopped before its first question
            print_report(client.query(messages.GetEvaluation(name=run.evaluation)), shape)
    explain_run(run)
    if run.left:
        raise typer.Exit(Exit.UNFINISHED)


async def _run(client: "Client", assignment: messages.Assignment) -> messages.EvaluationRun:
    """Calls in flight are paid for, so the first Ctrl-C waits a while for their replies."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def stop(at_once: bool) -> None:
        if at_once or stopping.is_set():
            client.application.interrupt()
        else:
            say("Waiting for the calls in flight; Ctrl-C again drops them.", stderr=True)
            loop.call_later(_GRACE_SECONDS, client.application.interrupt)
        stopping.set()

    def on_signal(number: int, _: object) -> None:
        if loop.is_closed():
            raise KeyboardInterrupt
        loop.call_soon_threadsafe(stop, number == signal.SIGTERM)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    with progress_bar("Debates") as progress:
        command = messages.Evaluate(
            assignment=assignment, progress=progress, interrupted=stopping.is_set
        )
        async with aclosing(client.application):
            return await client.execute(command)


@app.command("list")
def list_evaluations(as_json: args.Json = False) -> None:
    """List the evaluations, newest first."""
    found = args.query(messages.ListEvaluations())
    if as_json:
        print_json(found)
    elif found.evaluations:
        rows = (
            (e.name, e.began_at[:10], seats_line(e), f"{e.debates:,}") for e in found.evaluations
        )
        headings = ("name", "began (UTC)", "set-up")
        print_table(headings, ["debates"], rows, cut=["set-up"], spare=["began (UTC)"])
    else:
        say("No evaluations yet; start one with `moothall eval FILE`.")


@app.command()
def show(
    name: Annotated[str, Argument(metavar="NAME")],
    questions: Annotated[
        bool, Option("--questions", help="Print each debate's id and marks, as CSV.")
    ] = False,
    shape: Shape = Format.TABLE,
    as_json: args.Json = False,
) -> None:
    """Print an evaluation's report again, from the log."""
    report = args.query(parse(messages.GetEvaluation, name=name))
    shape = Format.JSON if as_json else shape
    if questions and shape is not Format.JSON:
        print_document("".join(questions_csv(report)))
    else:
        print_report(report, shape)


@app.command()
def compare(
    first: Annotated[str, Argument(metavar="FIRST")],
    second: Annotated[str, Argument(metavar="SECOND")],
    as_json: args.Json = False,
) -> None:
    """Compare two evaluations on the questions that they share."""
    compared = args.query(parse(messages.CompareEvaluations, first=first, second=second))
    if as_json:
        print_json(compared)
        return
    for place, each in (("First", compared.first), ("Second", compared.second)):
        say(f"{place}: {each.name} ({seats_line(each)})")
    print_titled(comparison_table(compared))
    if compared.first.offline or compared.second.offline:
        say(OFFLINE_NOTICE, "yellow")
