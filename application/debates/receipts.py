"""The receipt for a command that was just carried out, or for one that is sent again."""

from collections.abc import Sequence

from moothall.application import idempotency
from moothall.application.erasure.forks import Copies
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import DebateChange
from moothall.application.messages.views import Receipt
from moothall.application.ports.store import Transaction
from moothall.application.read_models.debate_rows import standing
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate, fold
from moothall.domain.events import BallotCast, Contribution, Event, TextsRedacted, TurnRecorded
from moothall.domain.events.envelope import Envelope
from moothall.domain.parsing.cognition_checks import check_synthesis, check_turn
from moothall.domain.rules.erasure_scope import out_of_reach
from moothall.domain.rules.given_votes import why_not_counted
from moothall.domain.rules.sign_off import counts


def receipt_for(
    command: DebateChange, debate_id: str, debate: Debate, written: Sequence[Envelope[Event]]
) -> Receipt:
    first, last, warnings = written[0].event, written[-1].event, []
    redaction = (
        last if isinstance(command, commands.Erasure) and isinstance(last, TextsRedacted) else None
    )
    if isinstance(command, commands.SubmitTurn) and isinstance(first, TurnRecorded):
        warnings = check_turn(first.seat, first.cognition, command.words, strict=False)
    elif isinstance(command, commands.CloseDebate) and debate.protocol.seat_named("Door"):
        warnings = check_synthesis(command.synthesis, strict=debate.opened.strict_cognition)
    elif isinstance(command, commands.PlaceHold) and debate.erased:
        warnings = ["Some of the debate's texts were erased before the hold, which keeps the rest."]
    elif isinstance(command, commands.SignOff) and not counts(debate, written[0].actor.name):
        warnings = ["You asked the question, so you are not one of those who must approve."]
    voted = any(isinstance(envelope.event, BallotCast) for envelope in written)
    uncounted = first if isinstance(first, TurnRecorded) and not voted else None
    return Receipt(
        id=debate.stream if debate.opened.id.commitment in debate.erased else debate_id,
        stream=debate.stream,
        **standing(debate),
        turn_index=first.index if isinstance(first, TurnRecorded) else None,
        first_hash=written[0].hash,
        voted=voted,
        not_counted=uncounted and why_not_counted(debate, uncounted),
        warnings=warnings,
        erased=redaction.erased if redaction else (),
        out_of_reach=out_of_reach(debate) if redaction else (),
    )


def earlier_receipt(tx: Transaction, command: DebateChange, caller: Caller) -> Receipt | None:
    """The receipt from the first time, if the caller's idempotency key marks a repeat."""
    request = idempotency.earlier(tx, command, caller)
    if request is None:
        return None
    now = load(tx, request.stream)
    if not caller.scope_in(now.workspace):  # the caller has since lost it, or is a namesake
        raise idempotency.different_request()
    caller.require(type(command), now.workspace)
    then = fold(None, now.history[: request.last_seq])
    assert then is not None
    written = then.history[request.first_seq - 1 :]
    named = command.new_id if isinstance(command, commands.ForkDebate) else command.id
    # Erased words cannot be compared, but the debate and the seat still can.
    if idempotency.is_forgotten(request) and not (
        _may_be_called(tx, now, named) and _same_seat(command, written[0].event)
    ):
        raise idempotency.different_request()
    receipt = receipt_for(command, named or id_of(tx, now), then, written)
    if not receipt.erased:
        return receipt
    copies = Copies(tx, now, set(receipt.erased))
    beyond = [*copies.out_of_reach(), *receipt.out_of_reach]
    return receipt.model_copy(update={"forks": copies.in_forks(), "out_of_reach": beyond})


def _may_be_called(tx: Transaction, debate: Debate, debate_id: str | None) -> bool:
    """An id that finds nothing may be the debate's own, if that was erased."""
    if debate_id is None:
        return True
    found = tx.find(debate_id)
    return found == debate.stream if found else debate.opened.id.commitment in debate.erased


def _same_seat(command: DebateChange, first: Event) -> bool:
    if isinstance(command, commands.SubmitTurn) and isinstance(first, Contribution):
        return command.seat.casefold() == first.seat.casefold()
    return True
