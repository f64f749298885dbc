"""Carrying out commands: each has one handler, which calls the domain's rule for it."""

from collections.abc import Callable, Sequence
from typing import Any

from moothall.application import idempotency, unit_of_work
from moothall.application.access.reach import require_reach
from moothall.application.agents.model_resolver import Models
from moothall.application.debates.erase import erase
from moothall.application.debates.fork import draft_fork
from moothall.application.debates.open import Opener
from moothall.application.debates.placing import give_seats
from moothall.application.debates.receipts import earlier_receipt, receipt_for
from moothall.application.debates.resume import Resumer
from moothall.application.debates.supersede import supersede_earlier
from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.logging import log
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions, DebateChange
from moothall.application.messages.views import Receipt
from moothall.application.ports.runs import Queue
from moothall.application.ports.store import Store, Transaction
from moothall.application.read_models.loading import load
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Conflict
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Actor, Usage
from moothall.domain.rules import manual_turns, moderation, retention, runs
from moothall.domain.rules.hindsight import record_hindsight
from moothall.domain.rules.sign_off import sign_off

_COUNTS = ("input_tokens", "output_tokens", "total_tokens")
_OVERRIDES = (commands.Erasure, commands.ForceClose)


class Commands:
    def __init__(
        self,
        store: Store,
        models: Models,
        configured: CallOptions,
        opener: Opener,
        cleanup: Cleanup,
        queue: Queue | None,
    ) -> None:
        self._store = store
        self._cleanup = cleanup
        self._queue = queue
        self._models = models
        self._opener = opener
        self._resumer = Resumer(models, configured)
        self.on_report: list[Callable[[Sequence[Envelope[Event]]], None]] = []
        """Each is told the events of a runner's report, once they are committed."""

    def execute(self, command: DebateChange, caller: Caller) -> Receipt:
        """Carry a command out, whole or not at all. This calls no model: the runner does."""
        command = self._with_files_read(command)
        with self._store.writing() as tx:
            earlier = earlier_receipt(tx, command, caller)
            receipt = earlier or self._carry_out(tx, command, caller)
        if not earlier:
            log.info("command", command=type(command).__name__, debate=receipt.stream)
        if isinstance(command, commands.Erasure):
            return receipt.model_copy(update=dict(self._cleanup.sweep_for(caller)))
        if isinstance(command, commands.ForceClose):
            return receipt.model_copy(update={"files": self._cleanup.sweep_for(caller).files})
        self._cleanup.catch_up()
        return receipt

    def is_repeat(self, command: DebateChange, caller: Caller) -> bool:
        if caller.idempotency_key is None:
            return False
        command = self._with_files_read(command)
        with self._store.writing() as tx:
            return earlier_receipt(tx, command, caller) is not None

    def change(self, stream: str, actor: Actor, decide: Callable[[Draft], None]) -> Debate:
        """The runner's way in, for the reports that no caller may send."""
        with self._store.writing() as tx:
            draft = unit_of_work.begin(tx, stream, load(tx, stream), actor)
            decide(draft)
            unit_of_work.save(tx, draft, stream)
            supersede_earlier(tx, draft, actor)
        for listener in self.on_report:
            listener(draft.events)
        return draft.debate

    def _with_files_read(self, command: DebateChange) -> DebateChange:
        if isinstance(command, commands.OpenDebate):
            return self._opener.with_files_read(command)
        return command

    def _carry_out(self, tx: Transaction, command: DebateChange, caller: Caller) -> Receipt:
        findings = {}
        if isinstance(command, commands.OpenDebate):
            draft, debate_id = self._opener.open(tx, command, caller)
        elif isinstance(command, commands.ForkDebate):
            require_reach(tx, command, caller)
            draft, debate_id = draft_fork(tx, self._models, command, caller)
        else:
            require_reach(tx, command, caller)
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
            elif isinstance(command, commands.Erasure):
                findings = erase(tx, draft, command, caller.actor)
            elif isinstance(command, commands.GiveSeat):
                give_seats(tx, draft, {command.seat: command.owner}, caller)
            else:
                _HANDLERS[type(command)](draft, command)
        if isinstance(command, _OVERRIDES):
            pending_work.record_pending(tx, draft)
        # Before saving, so that a redaction of the id also takes this request's digest of it.
        idempotency.remember(tx, command, caller, draft.events)
        unit_of_work.save(tx, draft, debate_id)
        supersede_earlier(tx, draft, caller.actor)
        if self._queue and runs.needs_a_runner(draft.debate):
            self._queue.add(tx, draft.stream)
        receipt = receipt_for(command, debate_id, draft.debate, draft.events)
        return receipt.model_copy(update=findings) if findings else receipt


def _submit_turn(draft: Draft, command: commands.SubmitTurn) -> None:
    counts = {name: getattr(command, name) for name in _COUNTS}
    usage = Usage(**counts) if any(count is not None for count in counts.values()) else None
    if command.phase:
        manual_turns.require_phase(draft.debate, command.phase)
    manual_turns.submit_turn(
        draft,
        command.seat,
        command.words,
        vote=command.vote,
        exact=command.exact_seat,
        model=command.model,
        usage=usage,
        cognition=command.cognition,
        agent_role=command.agent_role,
    )


_HANDLERS: dict[type[DebateChange], Callable[[Draft, Any], None]] = {
    commands.SubmitTurn: _submit_turn,
    commands.PickSpeaker: lambda draft, c: manual_turns.pick_speaker(
        draft, c.seat, exact=c.exact_seat
    ),
    commands.Interject: lambda draft, command: manual_turns.interject(draft, command.content),
    commands.CloseDebate: lambda draft, command: manual_turns.close(draft, command.synthesis),
    commands.RecordHindsight: lambda draft, c: record_hindsight(draft, c.verdict, c.note),
    commands.SignOff: lambda draft, command: sign_off(draft, command.verdict, command.note),
    commands.PlaceHold: lambda draft, command: retention.place_hold(draft, command.reason),
    commands.ReleaseHold: lambda draft, c: retention.release_hold(draft, c.hold, c.reason),
    commands.ForceClose: lambda draft, command: moderation.force_close(
        draft, command.reason, command.only_if
    ),
}
