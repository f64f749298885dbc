"""`import`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.terminal import Exit, print_json, say
from moothall.adapters.formats.debate_hall.importing import ImportReport, import_folder
from moothall.adapters.formats.phrases import counted, findings_line


def import_debates(
    path: Annotated[
        Path, typer.Argument(metavar="DIR", exists=True, help="A folder of state files, or one.")
    ],
    as_json: args.Json = False,
) -> None:
    """Bring in debate-hall-mcp's state files. Exits 2 if any had to be left out."""
    with args.open_hall() as hall:
        report = import_folder(hall, path, args.caller())
    if as_json:
        print_json(report)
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
    totals = ", ".join(
        f"{results[kind]:,} {kind}" for kind in ("imported", "unchanged", "left out")
    )
    say(f"{counted(len(report.files), 'state file')}: {totals}.", "bold")
