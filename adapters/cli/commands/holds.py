"""`holds place`, `release` and `list`."""

from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.flag_groups import spread
from moothall.adapters.cli.output.table import print_table
from moothall.adapters.cli.output.terminal import print_json, say, warn
from moothall.adapters.formats.oversight_phrases import hold_line
from moothall.adapters.formats.phrases import clock
from moothall.application.messages.commands import PlaceHold, ReleaseHold
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import ListHolds

app = typer.Typer(no_args_is_help=True, help="Stop a debate's texts from being erased.")


@app.command()
@spread
def place(change: args.Change, reason: args.Reason) -> None:
    """Refuse every redaction, deletion and expiry of a debate until the hold is released."""
    command = parse(PlaceHold, **change.fields(), reason=reason)
    receipt, _ = args.execute(command, change.idempotency_key)
    if change.as_json:
        print_json(receipt)
        return
    say(f"Placed hold {receipt.version} on {receipt.id}. None of its texts can be erased.")
    warn(receipt.warnings)


@app.command()
@spread
def release(
    change: args.Change,
    reason: args.Reason,
    hold: Annotated[
        int | None, Option(metavar="N", help="Its number, if there are several.")
    ] = None,
) -> None:
    """Release a hold. If the debate is past its retention, the next run erases it."""
    command = parse(ReleaseHold, **change.fields(), reason=reason, hold=hold)
    receipt, _ = args.execute(command, change.idempotency_key)
    if change.as_json:
        print_json(receipt)
        return
    left = args.query(ListHolds(id=receipt.stream)).holds
    say(f"Released. {receipt.id} is {'still held' if left else 'under no hold'}.")
    for each in left:
        say(hold_line(each), "yellow")


@app.command("list")
def list_holds(
    debate_id: Annotated[str | None, Argument(metavar="ID", help="Only this debate's.")] = None,
    workspace: args.OnlyIn = None,
    as_json: args.Json = False,
) -> None:
    """List the holds that stand."""
    found = args.query(parse(ListHolds, id=debate_id, workspace=workspace))
    if as_json:
        print_json(found)
    elif found.holds:
        rows = (
            (each.id, each.workspace, str(each.seq), clock(each.at), each.actor.name, each.reason)
            for each in found.holds
        )
        headings = ("debate", "workspace", "hold", "placed (UTC)", "by", "reason")
        spare = ("workspace", "placed (UTC)", "by")
        print_table(headings, (), rows, cut=("by", "reason"), spare=spare)
    else:
        say("No holds.")
