"""`replay`, `fork` and `diff`."""

from pathlib import Path
from typing import Annotated

from rich.table import Table
from typer import Argument, Exit, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import flags, foreground
from moothall.adapters.cli.commands.proofs import print_scope
from moothall.adapters.cli.output import terminal
from moothall.adapters.cli.output.terminal import console, print_json, say
from moothall.adapters.formats.bundle import given_key, replay_bundle_file
from moothall.adapters.formats.comparison import parting_line, side_by_side
from moothall.adapters.formats.markdown_terminal import Prose
from moothall.adapters.formats.phrases import (
    OFFLINE_NOTICE,
    forked_notice,
    misread_line,
    replayed_line,
    unproved_line,
)
from moothall.adapters.formats.styled import safe, section
from moothall.application.messages.audit import Replay
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.diff import DiffDebates
from moothall.application.messages.fields import parse
from moothall.domain.errors import InvalidInput
from moothall.domain.lifecycle import Status
from moothall.domain.replay.report import Report


def replay(
    debate_id: Annotated[str | None, Argument(metavar="ID", help="The debate's id.")] = None,
    bundle: Annotated[
        Path | None, Option(metavar="FILE", help="Or the debate in this bundle; needs no store.")
    ] = None,
    key: Annotated[str | None, Option(metavar="VKEY", help="Who must have signed it.")] = None,
    as_json: args.Json = False,
) -> None:
    """Check, with no model call, that a debate kept its rules. Exits 1 if it did not."""
    if (debate_id is None) == (bundle is None) or (key and not bundle):
        raise InvalidInput("Give either an ID, or --bundle and optionally its --key.")
    if bundle:
        report = replay_bundle_file(bundle, given_key(key))
        if key is None:
            say("No --key was given, so anyone could have made this bundle.", "yellow", stderr=True)
    else:
        report = args.query(parse(Replay, id=debate_id))
    if as_json:
        print_json(report)
    else:
        print_report(report)
    if not report.ok:
        raise Exit(terminal.Exit.FAILED_CHECK)


def print_report(report: Report) -> None:
    if report.problem:
        say(f"FAILED at event {report.problem.seq}: {report.problem.problem}.", "bold red")
        return
    say(f"The rules were kept: {replayed_line(report)}.", "bold green")
    if report.unproved_prompts:
        say(unproved_line(report), "yellow")
    for unread in report.unread:
        say(
            f"Not read again: {unread.seat}'s {unread.what}, event {unread.seq} ({unread.why}).",
            "yellow",
        )
    for misread in report.misread:
        say(misread_line(misread), "yellow")
    if imported := report.imported:
        retold = f"events 1 to {imported.until}, imported from {imported.source}"
        say(f"Not vouched for: {retold}.", "yellow")
    if forked := report.forked:
        say(forked_notice(forked.origin, forked.origin_seq))
    print_scope(report.checked, report.not_checked)


def fork(
    debate_id: args.Id,
    at: Annotated[int, Option(metavar="SEQ", help="The last event to copy; see `log`.")],
    model: Annotated[flags.Many, Option(help="Dealt round the seats that models hold.")] = None,
    seat: Annotated[flags.Many, Option(metavar="SEAT=MODEL", help="Or SEAT=human.")] = None,
    new_id: Annotated[str | None, Option("--id", help="The fork's id; by default random.")] = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Start a new debate from a point in another, and run it on if models are due."""
    seats = flags.table("--seat", flags.pairs("--seat", seat))
    command = parse(ForkDebate, id=debate_id, at=at, new_id=new_id, models=model, seats=seats)
    with args.connect(idempotency_key) as client:
        _, run = foreground.run_to_the_end(client, command)
        if not as_json:
            say(f"Forked {debate_id} as {run.id}.")
        debate = foreground.report(client, run, as_json, flags.Watching())
    foreground.exit_unless(debate, *([] if run.start_error else [Status.ACTIVE]))


def diff(
    a: Annotated[str, Argument(metavar="A", help="A debate's id.")],
    b: Annotated[str, Argument(metavar="B", help="Another, such as its fork.")],
    as_json: args.Json = False,
) -> None:
    """Compare how two debates came out, and say where they part."""
    query = parse(DiffDebates, a=a, b=b)
    found = args.query(query)
    if as_json:
        print_json(found)
        return
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("", "", found.a.id, found.b.id):
        table.add_column(safe(heading), overflow="fold")
    for name, one, other in side_by_side(found):
        mark, style = ("", "") if one == other else ("*", "yellow")
        table.add_row(mark, safe(name, "dim"), safe(one, style), safe(other, style))
    console().print(table)
    say(parting_line(found))
    if at := found.parting:
        for name, reply in ((found.a.id, at.a_reply), (found.b.id, at.b_reply)):
            console().print(section(name, Prose(reply or "No such reply.")))
    if found.a.offline or found.b.offline:
        say(OFFLINE_NOTICE, "italic yellow")
