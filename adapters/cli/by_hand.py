"""The commands that change a debate without calling a model."""

from typing import Annotated

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import terminal
from moothall.adapters.cli.standing import whose_turn
from moothall.application import commands
from moothall.application.inputs import parse
from moothall.application.views import Receipt

Seat = Annotated[str, Argument(metavar="SEAT")]
Words = Annotated[str, Argument(metavar="TEXT", help="Or - for standard input.")]


def open_debate(
    topic: Annotated[str, Argument(metavar="TOPIC", help="Or - for standard input.")],
    protocol: Annotated[str, Option(help="fixed, mediated, council or dialectic.")] = "fixed",
    debate_id: args.NewId = None,
    options: args.Options = None,
    context: args.Context = None,
    max_turns: args.MaxTurns = None,
    max_rounds: args.MaxRounds = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Open a debate whose seats people or outside agents hold."""
    command = parse(
        commands.OpenDebate,
        topic=args.text_or_stdin(topic),
        id=debate_id,
        protocol=protocol,
        options=options,
        context=args.documents(context),
        max_turns=max_turns,
        max_rounds=max_rounds,
    )
    receipt = _execute(command, idempotency_key)
    _report(receipt, as_json, f"Opened {receipt.id}.")


def say(
    debate_id: args.Id,
    seat: Seat,
    text: Words,
    model: Annotated[str | None, Option(help="The model that wrote it, as a claim.")] = None,
    expected_version: args.ExpectedVersion = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Take a seat's turn, or cast its ballot."""
    command = parse(
        commands.SubmitTurn,
        id=debate_id,
        seat=seat,
        content=args.text_or_stdin(text),
        model=model,
        expected_version=expected_version,
    )
    receipt = _execute(command, idempotency_key)
    recorded = "the ballot" if receipt.turn_index is None else f"turn {receipt.turn_index}"
    _report(receipt, as_json, f"Recorded {recorded}.")


def pick(
    debate_id: args.Id,
    seat: Seat,
    expected_version: args.ExpectedVersion = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Choose who speaks next in a mediated debate."""
    command = parse(
        commands.PickSpeaker, id=debate_id, seat=seat, expected_version=expected_version
    )
    _report(_execute(command, idempotency_key), as_json, "Picked.")


def close(
    debate_id: args.Id,
    synthesis: Words,
    expected_version: args.ExpectedVersion = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Conclude a debate driven by hand, with a synthesis."""
    command = parse(
        commands.CloseDebate,
        id=debate_id,
        synthesis=args.text_or_stdin(synthesis),
        expected_version=expected_version,
    )
    _report(_execute(command, idempotency_key), as_json, "Closed.")


def force_close(
    debate_id: args.Id,
    reason: args.Reason,
    expected_version: args.ExpectedVersion = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Stop a debate for good, cancel its calls and withdraw any conclusion."""
    command = parse(
        commands.ForceClose, id=debate_id, reason=reason, expected_version=expected_version
    )
    _report(_execute(command, idempotency_key), as_json, "Stopped.")


def redact(
    debate_id: args.Id,
    reason: args.Reason,
    turn: Annotated[int | None, Argument(metavar="[TURN]", help="A turn's index, from 0.")] = None,
    event: Annotated[int | None, Option(help="Or an event's number, from `moothall log`.")] = None,
    section: Annotated[str | None, Option(help="Or topic, options, context or synthesis.")] = None,
    expected_version: args.ExpectedVersion = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Erase a text and everything copied from it. The record still verifies."""
    command = parse(
        commands.Redact,
        id=debate_id,
        turn=turn,
        event=event,
        section=section,
        reason=reason,
        expected_version=expected_version,
    )
    receipt = _execute(command, idempotency_key)
    _report(receipt, as_json, f"Erased {terminal.counted(len(receipt.erased), 'text')}.")
    if receipt.scrub == "pending":
        waiting = (
            "A reader kept the erased bytes in the database's files; redact again to clear them."
        )
        terminal.say(waiting, "yellow", stderr=True)


def _execute(command: commands.Command, idempotency_key: str | None) -> Receipt:
    with args.open_hall() as hall:
        return hall.commands.execute(command, args.caller(idempotency_key))


def _report(receipt: Receipt, as_json: bool, done: str) -> None:
    if as_json:
        terminal.print_json(receipt)
    else:
        terminal.say(f"{done} {whose_turn(receipt)}")
