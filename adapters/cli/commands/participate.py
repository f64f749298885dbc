"""The commands by which people and outside agents take part in a debate, or oversee it."""

from typing import Annotated

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import flags, foreground
from moothall.adapters.cli.output import terminal
from moothall.adapters.cli.output.erasure import report_files
from moothall.adapters.formats.phrases import whose_turn
from moothall.application.messages import commands
from moothall.application.messages.fields import parse
from moothall.application.messages.views import Receipt
from moothall.domain.errors import InvalidInput
from moothall.domain.lifecycle import Status

Seat = Annotated[str, Argument(metavar="SEAT")]
Words = Annotated[str, Argument(metavar="TEXT", help="Or - for standard input.")]


def open_debate(
    topic: Annotated[str, Argument(metavar="TOPIC", help="Or - for standard input.")],
    brief: flags.Brief,
    shape: flags.Shape,
    opening: Annotated[
        str | None, Option(metavar="TEXT", help="The first turn: a question, or a chair's brief.")
    ] = None,
    strict_cognition: Annotated[
        bool, Option("--strict-cognition", help="Refuse turns that fail the cognition checks.")
    ] = False,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Open a debate, by default `fixed`, whose seats people or outside agents hold."""
    command = parse(
        commands.OpenDebate,
        topic=args.text_or_stdin(topic),
        opening=opening,
        strict_cognition=strict_cognition,
        **brief.fields(),
        **shape.fields(),
    )
    receipt, _ = args.execute(command, idempotency_key)
    _report(receipt, as_json, f"Opened {receipt.id}.")


def say(
    change: args.Change,
    seat: Seat,
    text: Annotated[str | None, Argument(metavar="TEXT", help="Or - for standard input.")] = None,
    vote: Annotated[
        str | None, Option(help="support, conditional, oppose or an option. TEXT is its reason.")
    ] = None,
    model: Annotated[str | None, Option(help="The model that wrote it, as a claim.")] = None,
    cognition: Annotated[str | None, Option(help="PATHOS, ETHOS or LOGOS: check it.")] = None,
) -> None:
    """Take a seat's turn, or cast its ballot. Any models that follow are then run."""
    command = parse(
        commands.SubmitTurn,
        **change.fields(),
        seat=seat,
        content=text and args.text_or_stdin(text),
        vote=vote,
        model=model,
        cognition=cognition and cognition.upper(),
    )
    if receipt := _execute_and_run(command, change):
        turn = [] if receipt.turn_index is None else [f"turn {receipt.turn_index}"]
        recorded = " and ".join([*turn, *(["the ballot"] if receipt.voted else [])])
        _report(receipt, change.as_json, f"Recorded {recorded}.")


def retry(
    change: args.Change,
    seat: Seat,
    model: Annotated[str | None, Option(help="A model or agent that takes the seat first.")] = None,
) -> None:
    """Ask a seat again for a turn that it failed and the debate went on without."""
    command = parse(commands.RetryTurn, **change.fields(), seat=seat, model=model)
    if receipt := _execute_and_run(command, change):
        _report(receipt, change.as_json, "It will be asked when the present speaker is done.")


def interject(change: args.Change, text: Words) -> None:
    """Add context that every later speaker is shown."""
    _change(commands.Interject, change, "Added.", content=args.text_or_stdin(text))


def pick(change: args.Change, seat: Seat) -> None:
    """Choose who speaks next on an open floor."""
    _change(commands.PickSpeaker, change, "Picked.", seat=seat)


def give_seat(
    change: args.Change,
    seat: Seat,
    owner: Annotated[
        str | None, Argument(metavar="NAME", help="A key, or a person's name, e-mail or id.")
    ] = None,
    free: Annotated[bool, Option("--free", help="Or let anyone who may write take it.")] = False,
) -> None:
    """Give a person's seat to someone. Nobody else may then speak or vote in it."""
    if free == (owner is not None):
        raise InvalidInput("Give either the owner's name or --free.")
    done = f"The seat {seat} {'is free' if free else f'belongs to {owner}'}."
    _change(commands.GiveSeat, change, done, seat=seat, owner=owner)


def close(change: args.Change, synthesis: Words) -> None:
    """Conclude a debate driven by hand, with a synthesis. A committee's votes are counted."""
    _change(commands.CloseDebate, change, "Closed.", synthesis=args.text_or_stdin(synthesis))


def force_close(change: args.Change, reason: args.Reason) -> None:
    """Stop a debate for good, cancel its calls and withdraw any conclusion."""
    _change(commands.ForceClose, change, "Stopped.", reason=reason)


def _change(
    kind: type[commands.DebateCommand], change: args.Change, done: str, **fields: object
) -> None:
    command = parse(kind, **change.fields(), **fields)
    receipt, _ = args.execute(command, change.idempotency_key)
    _report(receipt, change.as_json, done)
    report_files(receipt.files)


def _execute_and_run(command: commands.DebateCommand, change: args.Change) -> Receipt | None:
    """The receipt; or None, if models went on from there and their run has been reported."""
    with args.connect(change.idempotency_key) as client:
        receipt, run = foreground.run_to_the_end(client, command)
        if receipt.not_counted:
            terminal.say(f"warning: {receipt.not_counted}", "yellow", stderr=True)
        if run.task is None and receipt.status is Status.ACTIVE:
            return receipt
        debate = foreground.report(client, run, change.as_json, flags.Watching())
    foreground.exit_unless(debate, Status.ACTIVE)
    return None


def _report(receipt: Receipt, as_json: bool, done: str) -> None:
    if as_json:
        terminal.print_json(receipt)
        return
    terminal.say(f"{done} {whose_turn(receipt)}")
    terminal.warn(receipt.warnings)
