"""Saying what an erasure found, skipped and left behind."""

from collections.abc import Sequence

import typer

from moothall.adapters.cli.output.terminal import Exit, say
from moothall.application.messages.erasure import HeldBack, Match, Swept
from moothall.application.messages.views import FileOutcome

_FILES = {
    "rewritten": "Rewrote {path}",
    "removed": "Removed {path}",
    "changed": "Left {path} alone: it has changed since it was written, so check it yourself.",
    "pending": "Could not clean {path}: {problem}",
}


def match_line(match: Match) -> str:
    return f"{match.id}  event {match.seq}  {match.event}  {match.kind}"


def name_copies(copies: Sequence[str]) -> None:
    for copy in copies:
        say(f"Out of reach: {copy}", "dim")


def report_files(files: Sequence[FileOutcome]) -> None:
    for file in files:
        style = "dim" if file.result in ("rewritten", "removed") else "yellow"
        say(_FILES[file.result].format(**dict(file)), style, stderr=True)
    if any(file.result == "pending" for file in files):
        raise typer.Exit(Exit.REFUSED)


def report_sweep(scrub: str | None, files: Sequence[FileOutcome]) -> None:
    if scrub == "pending":
        waiting = "The erasure is pending: a reader or a file is in the way. Later commands finish"
        say(f"{waiting} it; check with `moothall redact --pending`.", "yellow", stderr=True)
    report_files(files)


def finish_bulk(
    held: Sequence[HeldBack], swept: Swept | None, *, erased: bool, as_json: bool
) -> None:
    """An erasure that a hold left incomplete exits 2, so that no script takes it for done."""
    for each in held:
        say(f"{'Skipped' if erased else 'Would skip'} {each}", "yellow", stderr=as_json)
    if swept:
        report_sweep(swept.scrub, swept.files)
    if held and erased:
        raise typer.Exit(Exit.REFUSED)
