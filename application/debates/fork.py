"""Forking a debate in one transaction, and running the fork on."""

import asyncio
import secrets
import uuid
from functools import partial

from moothall.application import idempotency, unit_of_work
from moothall.application.agents.model_resolver import Models
from moothall.application.agents.registry import require_allowed
from moothall.application.debates.handlers import Commands
from moothall.application.debates.open import new_id
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.run import Run, Watcher
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import id_of, intact_texts, load
from moothall.application.runs.runner import Runner
from moothall.domain.rules.fork import fork
from moothall.domain.texts import SALT_BYTES


class Forker:
    def __init__(self, store: Store, models: Models, commands: Commands, runner: Runner) -> None:
        self._commands = commands
        self._store = store
        self._models = models
        self._runner = runner

    async def start(
        self, command: ForkDebate, caller: Caller, watcher: Watcher | None = None
    ) -> Run:
        """Fork, and return once any model that is due is being asked."""
        async with self._runner.room(unless=partial(self._starts_no_run, command, caller)):
            run, fresh = await asyncio.to_thread(self._fork, command, caller)
            return await self._runner.follow_up(run, caller, watcher, unpause=fresh)

    def _starts_no_run(self, command: ForkDebate, caller: Caller) -> bool:
        with self._store.writing() as tx:
            repeat = idempotency.earlier(tx, command, caller)
            return bool(repeat) or load(tx, command.id).protocol.by_hand

    def _fork(self, command: ForkDebate, caller: Caller) -> tuple[Run, bool]:
        """The fork's run, yet to start, and whether it is new and no repeat of a request."""
        caller.require(type(command))
        with self._store.writing() as tx:
            if earlier := idempotency.earlier(tx, command, caller):
                return Run(id_of(tx, load(tx, earlier.stream)), earlier.stream), False
            origin, debate_id = load(tx, command.id), new_id(tx, command.new_id)
            draft = unit_of_work.begin(tx, str(uuid.uuid4()), None, caller.actor)
            fork(
                draft,
                origin,
                intact_texts(tx, origin),
                at=command.at,
                debate_id=debate_id,
                seating=self._models.seating(
                    tx,
                    caller,
                    dealt=command.models,
                    named=command.seats,
                    timeouts={},
                    own_timeouts=True,
                ),
                new_salt=partial(secrets.token_bytes, SALT_BYTES),
            )
            for model in filter(None, [*draft.debate.holders.values(), origin.opened.fallback]):
                require_allowed(model.name, caller)
            unit_of_work.save(tx, draft, debate_id)
            self._commands.enqueue(tx, draft.debate)
            idempotency.remember(tx, command, caller, draft.events)
        log.info("command", command=type(command).__name__, debate=draft.stream)
        return Run(debate_id, draft.stream), True
