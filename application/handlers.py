"""Carrying out commands: each has one handler, which calls the domain's rule for it."""

import secrets
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from moothall.application import commands, idempotency, unit_of_work
from moothall.application.commands import Caller, CallOptions, Command
from moothall.application.log import log
from moothall.application.ports import Providers, Store, Transaction
from moothall.application.projection import standing
from moothall.application.queries import load
from moothall.application.views import Receipt
from moothall.domain import moderation, opening, running, speaking
from moothall.domain.chain import Envelope
from moothall.domain.debate import Debate, fold
from moothall.domain.draft import Draft
from moothall.domain.errors import AlreadyExists, Conflict
from moothall.domain.events import Event, TextsRedacted, TurnRecorded
from moothall.domain.protocols.catalogue import built_in
from moothall.domain.terms import Actor, CallSettings, Limits, Usage


class Commands:
    def __init__(self, store: Store, providers: Providers, configured: CallOptions) -> None:
        self._store = store
        self._providers = providers
        self._configured = configured
        self._handlers: dict[type[Command], Callable[[Draft, Any], None]] = {
            commands.SubmitTurn: _submit_turn,
            commands.PickSpeaker: lambda draft, c: speaking.pick_speaker(draft, c.seat),
            commands.CloseDebate: lambda draft, c: speaking.close(draft, c.synthesis),
            commands.ForceClose: lambda draft, c: moderation.force_close(draft, c.reason),
            commands.Redact: _redact,
            commands.ResumeDebate: self._start_run,
        }

    def execute(self, command: Command, caller: Caller) -> Receipt:
        """Carry a command out, whole or not at all. This calls no model: the runner does."""
        with self._store.writing() as tx:
            receipt = _repeated(tx, command, caller) or self._carry_out(tx, command, caller)
        if isinstance(command, commands.Redact):
            return receipt.model_copy(
                update={"scrub": "done" if self._store.scrub() else "pending"}
            )
        return receipt

    def repeated(self, command: Command, caller: Caller) -> Receipt | None:
        """The receipt from the first time, if the caller's idempotency key marks a repeat."""
        if caller.idempotency_key is None:
            return None
        with self._store.writing() as tx:
            return _repeated(tx, command, caller)

    def change(self, stream: str, actor: Actor, decide: Callable[[Draft], None]) -> None:
        """The runner's way in, for the reports that no caller may send."""
        with self._store.writing() as tx:
            draft = unit_of_work.begin(tx, stream, load(tx, stream), actor)
            decide(draft)
            unit_of_work.save(tx, draft, stream)

    def _carry_out(self, tx: Transaction, command: Command, caller: Caller) -> Receipt:
        if isinstance(command, commands.OpenDebate):
            draft, debate_id = self._open(tx, command, caller.actor)
        else:
            debate, debate_id = load(tx, command.id), command.id
            if command.expected_version not in (None, debate.version):
                raise Conflict(
                    f"The debate is at version {debate.version}, not {command.expected_version}."
                )
            draft = unit_of_work.begin(tx, debate.stream, debate, caller.actor)
            self._handlers[type(command)](draft, command)
        unit_of_work.save(tx, draft, debate_id)
        idempotency.remember(tx, command, caller, draft.events)
        log.info("command", command=type(command).__name__, debate=draft.stream)
        return _receipt(debate_id, draft.debate, draft.events)

    def _open(
        self, tx: Transaction, command: commands.OpenDebate, actor: Actor
    ) -> tuple[Draft, str]:
        protocol, models = built_in(command.protocol), command.models
        if isinstance(command, commands.Ask) and not models:
            models = (self._providers.default_model,)
        if command.id and tx.find(command.id):
            raise AlreadyExists(f"A debate with the id '{command.id}' already exists.")
        debate_id = command.id or _unused_id(tx)
        draft = unit_of_work.begin(tx, str(uuid.uuid4()), None, actor)
        context = [(document.name, document.text) for document in command.context]
        opening.open_debate(
            draft,
            debate_id=debate_id,
            brief=opening.write_brief(
                draft, command.topic, command.options, context, command.tags, command.anchors
            ),
            protocol=protocol,
            models=[self._providers.resolve(model) for model in models],
            limits=Limits(turns=command.max_turns, rounds=command.max_rounds),
            settings=command.settings.over(self._configured.over(CallSettings())),
            seed=secrets.token_hex(16),
        )
        return draft, debate_id

    def _start_run(self, draft: Draft, command: commands.ResumeDebate) -> None:
        settings = command.settings.over(self._configured.raising(draft.debate.settings))
        running.start_run(draft, settings, [self._providers.resolve(m) for m in command.models])
        for model in filter(None, draft.debate.holders.values()):
            self._providers.resolve(model)


def _unused_id(tx: Transaction) -> str:
    """Random, because an id made from the topic would outlive the topic's erasure."""
    while tx.find(debate_id := secrets.token_hex(4)):
        pass
    return debate_id


def _submit_turn(draft: Draft, command: commands.SubmitTurn) -> None:
    usage = None
    if (command.input_tokens, command.output_tokens) != (None, None):
        usage = Usage(input_tokens=command.input_tokens, output_tokens=command.output_tokens)
    speaking.submit_turn(draft, command.seat, command.content, model=command.model, usage=usage)


def _redact(draft: Draft, command: commands.Redact) -> None:
    if command.turn is not None:
        targets = moderation.texts_of_turn(draft.debate, command.turn)
    elif command.event is not None:
        targets = moderation.texts_of_event(draft.debate, command.event)
    else:
        assert command.section is not None
        targets = moderation.texts_of_section(draft.debate, command.section)
    moderation.redact(draft, targets, command.reason)


def _repeated(tx: Transaction, command: Command, caller: Caller) -> Receipt | None:
    request = idempotency.earlier(tx, command, caller)
    if request is None:
        return None
    history = load(tx, request.stream).history[: request.last_seq]
    debate = fold(None, history)
    assert debate is not None
    name = debate.opened.id.commitment
    debate_id = command.id or tx.texts(debate.stream, [name]).get(name, debate.stream)
    return _receipt(debate_id, debate, history[request.first_seq - 1 :])


def _receipt(debate_id: str, debate: Debate, written: Sequence[Envelope[Event]]) -> Receipt:
    first = written[0].event
    return Receipt(
        id=debate_id,
        **standing(debate),
        turn_index=first.index if isinstance(first, TurnRecorded) else None,
        erased=first.erased if isinstance(first, TextsRedacted) else [],
    )
