"""`github sync`, `ratify` and `interject`."""

from typing import Annotated

import typer
from pydantic import BaseModel
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.formats.phrases import counted
from moothall.application.messages.fields import parse
from moothall.application.messages.github import InterjectComment, RatifyDebate, SyncDebate
from moothall.domain.github.adr import label

app = typer.Typer(no_args_is_help=True, help="Publish a debate on GitHub, or take in a comment.")

Repo = Annotated[str, Argument(metavar="OWNER/NAME", help="The repository.")]
Target = Annotated[
    str, Argument(metavar="TARGET", help="An issue's number, or a discussion's node id.")
]


@app.command()
def sync(debate_id: args.Id, repo: Repo, target: Target, as_json: args.Json = False) -> None:
    """Post each new turn as a comment, and blank the comments of erased turns."""
    kind = "issue" if target.isdigit() else "discussion"
    command = parse(SyncDebate, id=debate_id, repo=repo, target_id=target, target_type=kind)
    synced = args.execute(command)
    redacted = f", and redacted {synced.redacted:,}" if synced.redacted else ""
    _report(synced, as_json, f"Posted {counted(synced.posted, 'comment')}{redacted}.")


@app.command()
def ratify(
    debate_id: args.Id,
    repo: Repo,
    number: Annotated[int, Argument(metavar="NUMBER", help="The ADR's number.")],
    folder: Annotated[str, Option(help="Where the repository keeps its ADRs.")] = "docs/adr",
    as_json: args.Json = False,
) -> None:
    """Open a pull request that adds the decision as an architecture decision record."""
    command = parse(RatifyDebate, id=debate_id, repo=repo, adr_number=number, adr_path=folder)
    ratified = args.execute(command)
    _report(ratified, as_json, f"{label(number)} is proposed in {ratified.pr_url}")


@app.command()
def interject(
    debate_id: args.Id,
    repo: Repo,
    target: Target,
    comment: Annotated[
        str, Argument(metavar="COMMENT", help="Its number, or in a discussion its node id.")
    ],
    as_json: args.Json = False,
) -> None:
    """Show a comment to every later speaker."""
    command = parse(InterjectComment, id=debate_id, repo=repo, target_id=target, comment_id=comment)
    taken = args.execute(command)
    _report(taken, as_json, "Added." if taken.status == "injected" else "It was added before.")


def _report(result: BaseModel, as_json: bool, done: str) -> None:
    if as_json:
        print_json(result)
    else:
        say(done)
