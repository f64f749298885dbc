"""`sign-off`."""

from typing import Annotated

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say, warn
from moothall.adapters.formats.oversight_phrases import sign_off_notice
from moothall.application.messages.commands import SignOff
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate
from moothall.domain.errors import InvalidInput

_VERDICTS = {
    **dict.fromkeys(("approve", "approved"), "approved"),
    **dict.fromkeys(("reject", "rejected"), "rejected"),
}


def sign_off(
    change: args.Change,
    verdict: Annotated[str, Argument(metavar="approve|reject", help="Your latest word stands.")],
    note: Annotated[str | None, Option(help="Why; it goes on the record.")] = None,
) -> None:
    """Approve or reject a decided debate, under your login name."""
    if not (said := _VERDICTS.get(verdict.strip().casefold())):
        raise InvalidInput(f"Say approve or reject, not '{verdict}'.")
    command = parse(SignOff, **change.fields(), verdict=said, note=note)
    receipt, _ = args.execute(command, change.idempotency_key)
    if change.as_json:
        print_json(receipt)
        return
    stands = sign_off_notice(args.query(GetDebate(id=receipt.stream)))
    say(f"Recorded as {said} by {args.caller().actor.name}. {stands or ''}".rstrip())
    warn(receipt.warnings)
