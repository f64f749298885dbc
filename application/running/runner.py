"""Carrying out the commands after which a model may be due, and seeing that it is asked."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from functools import partial

from pydantic_core import from_json

from moothall.application.commands import (
    Caller,
    CarryOn,
    Command,
    OpenDebate,
    ResumeDebate,
    RetryTurn,
)
from moothall.application.following import Follower
from moothall.application.handlers import Commands
from moothall.application.log import log
from moothall.application.ports import StateRow, Store
from moothall.application.queries import current, from_read_models
from moothall.application.running.local import LocalRuns
from moothall.application.running.ports import Dispatch, Run, Watcher
from moothall.application.views import Receipt
from moothall.domain.errors import Busy, Conflict, Damaged, MoothallError, Unavailable
from moothall.domain.lifecycle import Status

_PAGE = 500
_LET_GO_SECONDS = 0.05
_LOOK_AGAIN_SECONDS = 1


class Runner:
    def __init__(
        self,
        store: Store,
        commands: Commands,
        follower: Follower,
        local: LocalRuns,
        dispatch: Dispatch,
        limit: int,
    ) -> None:
        self._store = store
        self._commands = commands
        self._follower = follower
        self._local = local
        self._dispatch = dispatch
        self._limit = limit
        self._admitted = 0
        """Commands that were given room, and whose runs the backlog may not count yet."""
        self._recovery: asyncio.Task[None] | None = None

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
        if await asyncio.to_thread(self._commands.repeated, command, caller):
            return await self.follow_up(command.id, caller, watcher)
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
        async with self.room(unless=partial(self._commands.repeated, command, caller)):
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
        self, debate_id: str, caller: Caller, watcher: Watcher | None, *, unpause: bool = False
    ) -> Run:
        """See that any model due to speak is asked."""
        caller, watcher = Caller(caller.actor), watcher or Watcher()
        try:
            while True:
                debate = await asyncio.to_thread(current, self._store, debate_id)
                run = Run(debate_id, debate.stream)
                if not (unpause and debate.status is Status.PAUSED):
                    return await self._dispatch.carry_on(run, debate, caller, watcher)
                with suppress(Conflict):  # the run that paused it has yet to let go
                    return await self._dispatch.resume(run, CarryOn(id=debate_id), caller, watcher)
                await asyncio.sleep(_LET_GO_SECONDS)
        except MoothallError as error:  # the command itself is done, and must be acknowledged
            if isinstance(error, Unavailable) and self._local.persistent:
                self._recover_later()
            return Run(debate_id, hindrance=f"The run could not start: {error}")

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
        self._follower.stop()
        log.info("draining", runs=self.running)

    async def aclose(self) -> None:
        """Wait for a drain to end; without one, pause every debate that this process runs."""
        if self._recovery:
            self._recovery.cancel()
        await self._local.aclose()

    def _recover_later(self) -> None:
        """The store failed between a command and its run, and no run exists to try again."""

        async def once_the_store_works() -> None:
            while True:
                await asyncio.sleep(_LOOK_AGAIN_SECONDS)
                with suppress(Unavailable):
                    return await self.recover()

        if self._recovery:  # it may have looked already
            self._recovery.cancel()
        self._recovery = asyncio.create_task(once_the_store_works(), context=Context())

    async def _execute(
        self, command: Command, caller: Caller, watcher: Watcher | None
    ) -> tuple[Receipt, Run]:
        receipt = await asyncio.to_thread(self._commands.execute, command, caller)
        retrying = isinstance(command, RetryTurn)
        if not (retrying or (receipt.next and receipt.next.by_model)):
            return receipt, Run(receipt.id)
        run = await self.follow_up(receipt.id, caller, watcher, unpause=retrying)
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
