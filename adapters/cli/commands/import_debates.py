"""`import`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import Exit, print_json, say
from moothall.adapters.formats.debate_hall.importing import ImportReport, import_folder
from moothall.adapters.formats.phrases import counted, findings_line

if TYPE_CHECKING:
    from moothall.adapters.formats.court_table.importing import RowReport


def import_debates(
    path: Annotated[
        Path,
        typer.Argument(
            exists=True, help="A folder of state files, one of them, or a court_table_ai.db."
        ),
    ],
    as_json: args.Json = False,
) -> None:
    """Bring in debate-hall-mcp's or Court Table's records. Exits 2 if any had to be left out."""
    from moothall.adapters.formats.court_table.database import is_database
    from moothall.adapters.formats.court_table.importing import DatabaseReport, import_database

    report: DatabaseReport | ImportReport
    with args.connect() as client:
        if is_database(path):
            report = args.wait_for(import_database(client, path))
        else:
            report = args.wait_for(import_folder(client, path))
    if as_json:
        print_json(report)
    elif isinstance(report, DatabaseReport):
        _print_rows("agent", report.agents)
        _print_rows("discussion", report.discussions)
    else:
        _print_report(report)
    if not report.ok:
        raise typer.Exit(Exit.REFUSED)


def _print_report(report: ImportReport) -> None:
    for file in report.files:
        if file.problem:
            say(f"Left out {file.file}: {file.problem}", "red")
        elif file.findings:
            style = "" if file.findings.intact else "yellow"
            say(f"Imported {file.id}. {findings_line(file.findings)}", style)
        for note in file.notes:
            say(f"  {note}", "dim")
    results = Counter("left out" if file.problem else file.result for file in report.files)
    _print_totals("state file", results)


def _print_rows(noun: str, rows: list["RowReport"]) -> None:
    for row in rows:
        if row.problem:
            say(f"Left out {noun} {row.old_id}: {row.problem}", "red")
        elif row.result == "imported":
            renumbered = "" if row.id == row.old_id else f"; its id is now {row.id}"
            say(f"Imported {noun} {row.old_id} as {row.name}{renumbered}.")
        for note in row.notes:
            say(f"  {note}", "dim")
    _print_totals(noun, Counter("left out" if row.problem else row.result for row in rows))


def _print_totals(noun: str, results: Counter[str]) -> None:
    totals = ", ".join(
        f"{results[kind]:,} {kind}" for kind in ("imported", "unchanged", "left out")
    )
    say(f"{counted(results.total(), noun)}: {totals}.", "bold")
