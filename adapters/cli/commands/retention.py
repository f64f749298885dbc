"""`retention run`."""

from typing import Annotated

import typer
from typer import Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.erasure import finish_bulk, name_copies
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.formats.phrases import clock, counted
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import RetentionRun, RunRetention

app = typer.Typer(no_args_is_help=True, help="Erase what the workspaces keep no longer.")


@app.command()
def run(
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would be erased.")] = False,
    workspace: args.OnlyIn = None,
    as_json: args.Json = False,
) -> None:
    """Erase the texts of each debate that is past its workspace's --erase-after."""
    done = args.execute(parse(RunRetention, dry_run=dry_run, workspace=workspace))
    if as_json:
        print_json(done)
    else:
        for each in done.expired:
            say(f"{each.id}  {each.workspace}  ended {clock(each.ended_at)} UTC")
        say(_summary(done))
        name_copies(done.out_of_reach)
    finish_bulk(done.held, done.swept, erased=not dry_run, as_json=as_json)


def _summary(done: RetentionRun) -> str:
    debates = counted(len(done.expired), "debate")
    if not done.expired:
        return "Nothing is due but what a hold keeps." if done.held else "Nothing is due."
    if done.dry_run:
        return f"Found {debates} due and changed nothing; to erase, leave out --dry-run."
    return f"Erased the texts of {debates}. The events stay, under each debate's UUID."
