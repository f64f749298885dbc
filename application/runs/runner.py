"""Carrying out the commands after which a model may be due, and seeing that it is asked."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial

from pydantic_core import from_json

from moothall.application.debates.handlers import Commands
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import (
    CarryOn,
    Command,
    OpenDebate,
    ResumeDebate,
    RetryTurn,
)
from moothall.application.messages.run import Run, Watcher
from moothall.application.messages.views import Receipt
from moothall.application.ports.rows import StateRow
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current, from_read_models
from moothall.application.runs.dispatch import Dispatch
from moothall.application.runs.in_process import InProcessRuns
from moothall.application.runs.single_file import SingleFile
from moothall.application.streams.log_poller import LogPoller
from moothall.domain.errors import Busy, Conflict, Damaged, MoothallError, Unavailable
from moothall.domain.lifecycle import Status

_PAGE = 500
_LET_GO_SECONDS = 0.05


class Runner:
    def __init__(
        self,
        store: Store,
        commands: Commands,
        poller: LogPoller,
        local: InProcessRuns,
        dispatch: Dispatch,
        limit: int,
    ) -> None:
        self._store = store
        self._commands = commands
        self._poller = poller
        self._local = local
        self._dispatch = dispatch
        self._limit = limit
        self._admitted = 0
        """Commands that were given room, and whose runs the backlog may not count yet."""
        self._openings = SingleFile()

    @property
    def running(self) -> int:
        """The debates that this process is driving."""
        return self._local.running

    async def backlog(self) -> int:
        """The debates that count against the queue's limit."""
        return await self._dispatch.backlog()

    async def start(
        self, command: OpenDebate | ResumeDebate, caller: Caller, watcher: Watcher | None = None
    ) -> Run:
        """Open or take over a debate, and return once its run is under way."""
        if isinstance(command, OpenDebate):
            return (await self.execute(command, caller, watcher))[1]
        if earlier := await asyncio.to_thread(self._commands.repeated, command, caller):
            return await self.follow_up(Run(earlier.id, earlier.stream), caller, watcher)
        debate = await asyncio.to_thread(current, self._store, command.id)
        async with self.room():
            run = Run(command.id, debate.stream)
            return await self._dispatch.resume(run, command, caller, watcher or Watcher())

    async def execute(
        self, command: Command, caller: Caller, watcher: Watcher | None = None
    ) -> tuple[Receipt, Run]:
        """Carry a command out, then see that any model it leaves due to speak is asked."""
        opens_a_run = isinstance(command, OpenDebate) and command.seats_models
        if not (opens_a_run or isinstance(command, RetryTurn)):
            return await self._execute(command, caller, watcher)
        async with (
            self.room(unless=partial(self._commands.repeated, command, caller)),
            self._openings.turn() if opens_a_run else nullcontext(),
        ):
            return await self._execute(command, caller, watcher)

    @asynccontextmanager
    async def room(self, unless: Callable[[], object] = bool) -> AsyncIterator[None]:
        """A place in the queue for the run that the block starts.

        Raises Busy if there is none, `unless` the block turns out to need none.
        """
        full = await self.backlog() + self._admitted >= self._limit
        self._admitted += not full
        if full and not await asyncio.to_thread(unless):
            raise Busy(f"The queue is at its limit of {self._limit:,} debates; try again shortly.")
        try:
            yield
        finally:
            self._admitted -= not full

    async def follow_up(
        self, run: Run, caller: Caller, watcher: Watcher | None, *, unpause: bool = False
    ) -> Run:
        """See that any model due to speak is asked."""
        caller, watcher = Caller(caller.actor), watcher or Watcher()
        try:
            while True:
                debate = await asyncio.to_thread(current, self._store, run.stream)
                if not (unpause and debate.status is Status.PAUSED):
                    return await self._dispatch.carry_on(run, debate, caller, watcher)
                with suppress(Conflict):  # the run that paused it has yet to let go
                    return await self._dispatch.resume(run, CarryOn(id=run.id), caller, watcher)
                await asyncio.sleep(_LET_GO_SECONDS)
        except MoothallError as error:  # the command itself is done, and must be acknowledged
            if isinstance(error, Unavailable):
                self._dispatch.try_later(run.stream)
            return Run(run.id, hindrance=f"The run could not start: {error}")

    async def recover(self) -> None:
        """Start serving: take up every run that a crash or a drain left unfinished."""
        self._local.persistent = True
        for stream in await asyncio.to_thread(lambda: list(self._unfinished())):
            log.info("run_recovered", debate=stream)
            await self._dispatch.adopt(stream)

    async def see_through(self, stream: str) -> bool:
        """A worker's job. False if it was drained first, and the job is still to be done."""
        return await self._local.see_through(stream)

    def interrupt(self) -> None:
        """Have every run, even one just starting, cancel its calls and pause."""
        self._local.interrupt()

    def drain(self, seconds: float) -> None:
        """Start no more calls, give those in flight this long, and leave the debates active."""
        self._local.drain(seconds)
        self._poller.stop()
        log.info("draining", runs=self.running)

    async def aclose(self) -> None:
        """Wait for a drain to end; without one, pause every debate that this process runs."""
        await self._local.aclose()

    async def _execute(
        self, command: Command, caller: Caller, watcher: Watcher | None
    ) -> tuple[Receipt, Run]:
        receipt = await asyncio.to_thread(self._commands.execute, command, caller)
        retrying = isinstance(command, RetryTurn)
        if not (retrying or (receipt.next and receipt.next.by_model)):
            return receipt, Run(receipt.id)
        run = await self.follow_up(
            Run(receipt.id, receipt.stream), caller, watcher, unpause=retrying
        )
        warnings = [*receipt.warnings, *filter(None, [run.hindrance])]
        return receipt.model_copy(update={"warnings": warnings}), run

    def _unfinished(self) -> Iterator[str]:
        before = None
        with self._store.reading() as snapshot:
            while rows := snapshot.states(status=Status.ACTIVE, before=before, limit=_PAGE):
                yield from (row.stream for row in rows if _may_await_a_model(row))
                before = rows[-1].opened_at, rows[-1].stream


def _may_await_a_model(row: StateRow) -> bool:
    """A damaged row must not keep the server from starting: the debate's events then decide."""
    with suppress(Damaged), from_read_models():
        floor = from_json(row.doc)["next"]
        return bool(floor and floor["by_model"])
    return True
