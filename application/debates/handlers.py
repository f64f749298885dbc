"""Carrying out commands: each has one handler, which calls the domain's rule for it."""

from collections.abc import Callable, Sequence
from typing import Any

from moothall.application import idempotency, unit_of_work
from moothall.application.agents.model_resolver import Models
from moothall.application.debates.open import Opener
from moothall.application.debates.resume import Resumer
from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.logging import log
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions, Command, PriceList
from moothall.application.messages.views import Receipt
from moothall.application.ports.runs import Queue
from moothall.application.ports.store import Store, Transaction
from moothall.application.read_models.loading import id_of, load
from moothall.application.read_models.projection import Doc, standing
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Conflict
from moothall.domain.events import BallotCast, Event, TextsRedacted, TurnRecorded
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Actor, Usage
from moothall.domain.parsing import cognition_checks
from moothall.domain.rules import manual_turns, moderation, runs
from moothall.domain.rules.erasure_scope import out_of_reach

_ERASURES = (commands.Redact, commands.DeleteDebate)
_COUNTS = tuple(Usage.model_fields)
_OVERRIDES = (*_ERASURES, commands.ForceClose)


class Commands:
    def __init__(
        self,
        store: Store,
        models: Models,
        configured: CallOptions,
        prices: PriceList,
        cleanup: Cleanup,
        queue: Queue | None,
    ) -> None:
        self._store = store
        self._cleanup = cleanup
        self._queue = queue
        self._opener = Opener(models, configured, prices)
        self._resumer = Resumer(models, configured)
        self.on_report: list[Callable[[Sequence[Envelope[Event]]], None]] = []
        """Each is told the events of a runner's report, once they are committed."""

    def execute(self, command: Command, caller: Caller) -> Receipt:
        """Carry a command out, whole or not at all. This calls no model: the runner does."""
        caller.require(type(command))
        with self._store.writing() as tx:
            earlier = _repeated(tx, command, caller)
            receipt = earlier or self._carry_out(tx, command, caller)
        if not earlier:
            log.info("command", command=type(command).__name__, debate=receipt.stream)
        if isinstance(command, _ERASURES):
            return receipt.model_copy(update=dict(self._cleanup.sweep_for(caller)))
        if isinstance(command, commands.ForceClose):
            return receipt.model_copy(update={"files": self._cleanup.sweep_for(caller).files})
        self._cleanup.catch_up()
        return receipt

    def repeated(self, command: Command, caller: Caller) -> Receipt | None:
        """The receipt from the first time, if the caller's idempotency key marks a repeat."""
        if caller.idempotency_key is None:
            return None
        with self._store.writing() as tx:
            return _repeated(tx, command, caller)

    def change(self, stream: str, actor: Actor, decide: Callable[[Draft], None]) -> Debate:
        """The runner's way in, for the reports that no caller may send."""
        with self._store.writing() as tx:
            draft = unit_of_work.begin(tx, stream, load(tx, stream), actor)
            decide(draft)
            unit_of_work.save(tx, draft, stream)
        for listener in self.on_report:
            listener(draft.events)
        return draft.debate

    def enqueue(self, tx: Transaction, debate: Debate) -> None:
        """Where workers do the running, give them the debate if a model is due."""
        if self._queue and runs.needs_a_runner(debate):
            self._queue.add(tx, debate.stream)

    def _carry_out(self, tx: Transaction, command: Command, caller: Caller) -> Receipt:
        if isinstance(command, commands.OpenDebate):
            draft, debate_id = self._opener.open(tx, command, caller)
        else:
            debate, debate_id = load(tx, command.id), command.id
            if command.expected_version not in (None, debate.version):
                raise Conflict(
                    f"The debate is at version {debate.version}, not {command.expected_version}."
                )
            draft = unit_of_work.begin(tx, debate.stream, debate, caller.actor)
            if isinstance(command, commands.ResumeDebate):
                self._resumer.start_run(tx, draft, command, caller)
            elif isinstance(command, commands.RetryTurn):
                self._resumer.retry(tx, draft, command, caller)
            else:
                _HANDLERS[type(command)](draft, command)
        if isinstance(command, _OVERRIDES):
            pending_work.owe(tx, draft)
        # Before saving, so that a redaction of the id also takes this request's digest of it.
        idempotency.remember(tx, command, caller, draft.events)
        now = unit_of_work.save(tx, draft, debate_id)
        self.enqueue(tx, draft.debate)
        return _receipt(command, debate_id, draft.debate, draft.events, now)


def _submit_turn(draft: Draft, command: commands.SubmitTurn) -> None:
    counts = {name: getattr(command, name) for name in _COUNTS}
    usage = Usage(**counts) if any(count is not None for count in counts.values()) else None
    if command.phase:
        manual_turns.require_phase(draft.debate, command.phase)
    manual_turns.submit_turn(
        draft,
        command.seat,
        command.content,
        exact=command.exact_seat,
        model=command.model,
        usage=usage,
        cognition=command.cognition,
        agent_role=command.agent_role,
    )


def _redact(draft: Draft, command: commands.Redact) -> None:
    if command.all:
        moderation.redact_all(draft, command.reason)
        return
    if command.turn is not None:
        targets = moderation.texts_of_turn(draft.debate, command.turn)
    elif command.event is not None:
        targets = moderation.texts_of_event(draft.debate, command.event)
    elif command.document is not None:
        targets = moderation.texts_of_document(draft.debate, command.document)
    elif command.commitment is not None:
        targets = moderation.texts_committed_as(draft.debate, [command.commitment])
    else:
        assert command.section is not None
        targets = moderation.texts_of_section(draft.debate, command.section)
    moderation.redact(draft, targets, command.reason)


_HANDLERS: dict[type[Command], Callable[[Draft, Any], None]] = {
    commands.SubmitTurn: _submit_turn,
    commands.PickSpeaker: lambda draft, c: manual_turns.pick_speaker(
        draft, c.seat, exact=c.exact_seat
    ),
    commands.Interject: lambda draft, command: manual_turns.interject(draft, command.content),
    commands.CloseDebate: lambda draft, command: manual_turns.close(draft, command.synthesis),
    commands.ForceClose: lambda draft, command: moderation.force_close(
        draft, command.reason, command.only_if
    ),
    commands.Redact: _redact,
    commands.DeleteDebate: lambda draft, command: moderation.delete(draft, command.reason),
}


def _repeated(tx: Transaction, command: Command, caller: Caller) -> Receipt | None:
    request = idempotency.earlier(tx, command, caller)
    if request is None:
        return None
    history = load(tx, request.stream).history[: request.last_seq]
    debate = fold(None, history)
    assert debate is not None
    debate_id = command.id or id_of(tx, debate)
    return _receipt(command, debate_id, debate, history[request.first_seq - 1 :], standing(debate))


def _receipt(
    command: Command, debate_id: str, debate: Debate, written: Sequence[Envelope[Event]], now: Doc
) -> Receipt:
    first, warnings = written[0].event, []
    redaction = last if isinstance(last := written[-1].event, TextsRedacted) else None
    if isinstance(command, commands.SubmitTurn) and isinstance(first, TurnRecorded):
        warnings = cognition_checks.check_turn(
            first.seat, first.cognition, command.content, strict=False
        )
    elif isinstance(command, commands.CloseDebate) and debate.protocol.seat_named("Door"):
        strict = debate.opened.strict_cognition
        warnings = cognition_checks.check_synthesis(command.synthesis, strict=strict)
    return Receipt(
        id=debate.stream if debate.opened.id.commitment in debate.erased else debate_id,
        stream=debate.stream,
        **now,
        turn_index=first.index if isinstance(first, TurnRecorded) else None,
        first_hash=written[0].hash,
        voted=any(isinstance(envelope.event, BallotCast) for envelope in written),
        warnings=warnings,
        erased=redaction.erased if redaction else (),
        out_of_reach=out_of_reach(debate) if redaction else (),
    )
