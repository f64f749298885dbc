"""`hindsight`."""

from typing import Annotated

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.application.messages.commands import RecordHindsight
from moothall.application.messages.fields import parse


def hindsight(
    change: args.Change,
    verdict: Annotated[str, Argument(metavar="right|wrong", help="How the decision turned out.")],
    note: Annotated[str | None, Option(help="What happened; it goes on the record.")] = None,
) -> None:
    """Record how a decision turned out. Saying it again corrects it."""
    command = parse(RecordHindsight, **change.fields(), verdict=verdict.casefold(), note=note)
    receipt, _ = args.execute(command, change.idempotency_key)
    if change.as_json:
        print_json(receipt)
    else:
        say(f"Recorded as {command.verdict}; see `moothall report track-record`.")
