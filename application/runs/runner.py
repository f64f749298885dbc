"""Carrying out a command that changes a debate, and having the models asked that it leaves due."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from moothall.application.debates.handlers import Commands
from moothall.application.debates.resume import ContinueRun
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import (
    DebateChange,
    ForkDebate,
    OpenDebate,
    ResumeDebate,
    RetryTurn,
    SubmitTurn,
)
from moothall.application.messages.run import Accepted, Run, Watcher
from moothall.application.messages.views import Receipt
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.runs.dispatch import Dispatch
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Busy, Conflict, MoothallError, Refused, Unavailable
from moothall.domain.lifecycle import Status

_LOCK_RETRY_SECONDS = 0.05
_RUN_COMMANDS = (ResumeDebate, RetryTurn, ForkDebate)
"""Their purpose is a run, whatever their receipt says is due."""


class Runner:
    def __init__(self, store: Store, commands: Commands, dispatch: Dispatch, limit: int) -> None:
        self._store = store
        self._commands = commands
        self._dispatch = dispatch
        self._limit = limit
        self._reserved = 0
        """Places in the queue whose runs the backlog may not count yet."""

    async def execute(self, command: DebateChange, caller: Caller, watcher: Watcher) -> Accepted:
        """Returns once the command is on record, and any run that follows from it is under way."""
        async with self._place_in_queue(command, caller):
            if isinstance(command, ResumeDebate) and not await asyncio.to_thread(
                self._commands.is_repeat, command, caller
            ):
                run = Run(command.id, (await self._load(command.id)).stream)
                return Accepted(await self._dispatch.resume(run, command, caller, watcher), run)
            receipt = await asyncio.to_thread(self._commands.execute, command, caller)
            run = Run(receipt.id, receipt.stream)
            if not _leaves_a_run_due(command, receipt):
                return Accepted(receipt, run)
            try:
                return Accepted(receipt, await self._start(run, command, receipt, caller, watcher))
            except MoothallError as error:  # the command itself is done, and must be acknowledged
                return await self._not_started(run, receipt, error)

    async def recover(self) -> None:
        """Take up every run that a crash or a drain left unfinished."""
        for stream in await asyncio.to_thread(self._awaiting_a_model):
            log.info("run_recovered", debate=stream)
            await self._dispatch.supervise(stream)

    @asynccontextmanager
    async def _place_in_queue(self, command: DebateChange, caller: Caller) -> AsyncIterator[None]:
        """Reserve a place for a new run. Raises Busy if the queue is full."""
        wanted = isinstance(command, _RUN_COMMANDS) or (
            isinstance(command, OpenDebate) and command.seats_models
        )
        full = wanted and await self._dispatch.backlog() + self._reserved >= self._limit
        if full and not await asyncio.to_thread(self._needs_no_place, command, caller):
            raise Busy(f"The queue is at its limit of {self._limit:,} debates; try again shortly.")
        taken = wanted and not full
        self._reserved += taken
        try:
            yield
        finally:
            self._reserved -= taken

    def _needs_no_place(self, command: DebateChange, caller: Caller) -> bool:
        if self._commands.is_repeat(command, caller):
            return True
        return isinstance(command, ForkDebate) and current(self._store, command.id).protocol.by_hand

    async def _start(
        self, run: Run, command: DebateChange, receipt: Receipt, caller: Caller, watcher: Watcher
    ) -> Run:
        caller = Caller(caller.actor)  # the key belongs to the command that has been carried out
        while True:
            debate = await self._load(run.stream)
            # A retry ends a pause, and so does a fork that copied one.
            forked = isinstance(command, ForkDebate) and debate.version == receipt.version
            if debate.status is not Status.PAUSED or not (forked or isinstance(command, RetryTurn)):
                return await self._dispatch.join(run, debate, caller, watcher)
            with suppress(Conflict):  # the run that paused it has yet to give up the lock
                await self._dispatch.resume(run, ContinueRun(id=run.stream), caller, watcher)
                return run
            await asyncio.sleep(_LOCK_RETRY_SECONDS)

    async def _not_started(self, run: Run, receipt: Receipt, error: MoothallError) -> Accepted:
        if passing := isinstance(error, Unavailable):
            with suppress(Unavailable):
                await self._dispatch.supervise(run.stream)
        why = f"The run could not start: {error} The debate is on record as {run.id}."
        unstarted = Run(run.id, run.stream, Unavailable(why) if passing else Refused(why))
        return Accepted(
            receipt.model_copy(update={"warnings": [*receipt.warnings, why]}), unstarted
        )

    async def _load(self, debate_id: str) -> Debate:
        return await asyncio.to_thread(current, self._store, debate_id)

    def _awaiting_a_model(self) -> list[str]:
        with self._store.reading() as snapshot:
            return [row.stream for row in snapshot.active_states(by_model=True, limit=None)]


def _leaves_a_run_due(command: DebateChange, receipt: Receipt) -> bool:
    """A command that gives nobody the floor, such as a redaction, never starts a run."""
    model_is_next = receipt.next is not None and receipt.next.by_model
    return isinstance(command, _RUN_COMMANDS) or (
        isinstance(command, OpenDebate | SubmitTurn) and model_is_next
    )
