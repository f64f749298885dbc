"""The runs that this process drives, each an asyncio task that holds its debate's lock."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from contextvars import Context
from functools import partial

from moothall.application.agents.model_resolver import Models
from moothall.application.debates.handlers import Commands
from moothall.application.logging import log
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.messages.commands import CarryOn, ResumeDebate
from moothall.application.messages.run import Run, Watcher
from moothall.application.ports.runs import RunLocks
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.runs.run_loop import RunLoop
from moothall.application.runs.work_queues import WorkQueues
from moothall.application.streams.log_poller import LogPoller
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Conflict, MoothallError, Refused, Unavailable
from moothall.domain.events.fields import Actor, PauseCause
from moothall.domain.rules import runs

_FIRST_WAIT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 5


class InProcessRuns:
    def __init__(
        self,
        store: Store,
        commands: Commands,
        models: Models,
        locks: RunLocks,
        poller: LogPoller,
        concurrency: int,
    ) -> None:
        self._store = store
        self._commands = commands
        self._models = models
        self._locks = locks
        self._poller = poller
        self._queues = WorkQueues()
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, concurrency)
        )
        self._claims: dict[Run, asyncio.Future[None]] = {}
        """Each run, and whether it has got hold of its debate yet."""
        self._adopted: dict[str, asyncio.Task[bool]] = {}
        self._interrupted = False
        self._drain_by: float | None = None
        self.persistent = False
        """Whether a run that the store failed is taken up again, as a service's must be."""

    @property
    def running(self) -> int:
        return len(self._claims)

    async def backlog(self) -> int:
        return sum(claim.done() for claim in self._claims.values())

    async def resume(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> Run:
        stopping = [r for r in self._claims if r.stream == run.stream and r.interrupted]
        await asyncio.gather(*(r.finished() for r in stopping), return_exceptions=True)
        self._claims[run] = claim = asyncio.Future[None]()
        run.task = task = asyncio.create_task(self._run(run, command, caller, watcher))
        task.add_done_callback(partial(self._ended, run, isinstance(command, CarryOn)))
        await asyncio.wait([task, claim], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()
        return run

    async def carry_on(self, run: Run, debate: Debate, caller: Caller, watcher: Watcher) -> Run:
        if runs.needs_a_runner(debate):
            with suppress(Conflict):  # it has one already
                return await self.resume(run, CarryOn(id=run.id), caller, watcher)
        ours = (r for r, claim in self._claims.items() if r.stream == run.stream and claim.done())
        return next(ours, None) or Run(run.id)

    async def adopt(self, stream: str) -> None:
        self._adopt(stream)

    def try_later(self, stream: str) -> None:
        if not self.persistent:
            return
        if looking := self._adopted.get(stream):  # its last look may be older than the command
            looking.add_done_callback(lambda _: self.try_later(stream))
        else:
            self._adopt(stream)

    async def see_through(self, stream: str) -> bool:
        """Run it until it needs no runner, outlasting a lost store. False if drained first."""
        wait = _FIRST_WAIT_SECONDS
        while self._drain_by is None:
            try:
                if not runs.needs_a_runner(debate := await self._load(stream)):
                    return True
                await self._take_over(debate)
            except (Conflict, Unavailable):
                await asyncio.sleep(wait)
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
            except MoothallError as error:
                log.error("run_abandoned", debate=stream, code=error.code)
                return True
        return False

    def interrupt(self) -> None:
        self._interrupted = True
        self._tell_the_runs()

    def drain(self, seconds: float) -> None:
        self._drain_by = self._drain_by or time.monotonic() + seconds
        self._tell_the_runs()

    async def aclose(self) -> None:
        if self._drain_by is None:
            self.interrupt()
        self.persistent = False
        for task in self._adopted.values():
            task.cancel()
        pending = (*self._adopted.values(), *(run.finished() for run in self._claims))
        await asyncio.gather(*pending, return_exceptions=True)
        await self._models.aclose()
        self._slots.clear()
        self._interrupted, self._drain_by = False, None

    def _tell_the_runs(self) -> None:
        for run in self._claims:
            run.news.set()

    def _adopt(self, stream: str) -> None:
        if stream not in self._adopted:
            task = asyncio.create_task(self.see_through(stream), context=Context())
            self._adopted[stream] = task
            task.add_done_callback(lambda _: self._adopted.pop(stream))

    async def _take_over(self, debate: Debate) -> None:
        # In the name of whoever left it due, but never as a local caller, who may start programs.
        actor = Actor(kind="runner", name=debate.history[-1].actor.name, via=REMOTE)
        stream, caller = debate.stream, Caller(actor)
        try:
            run = await self.resume(Run(stream, stream), CarryOn(id=stream), caller, Watcher())
        except (Conflict, Unavailable):
            raise
        except MoothallError as error:  # such as a model that this process has no key for
            log.warning("run_refused", debate=stream, code=error.code)
            with self._locks.hold(stream), suppress(Refused):
                await asyncio.to_thread(self._commands.change, stream, actor, _give_up)
        else:
            await run.finished()

    def _ended(self, run: Run, automatic: bool, task: "asyncio.Task[None]") -> None:
        claim, error = self._claims.pop(run), None if task.cancelled() else task.exception()
        if error and claim.done():
            log.error("run_failed", debate=run.stream, error=type(error).__name__)
        never_began = error is not None and not (claim.done() or isinstance(error, Conflict))
        if self.persistent and (isinstance(error, Unavailable) or (never_began and automatic)):
            self._adopt(run.stream)

    async def _run(self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher) -> None:
        number = await self._drive(run, command, caller, watcher)
        # A person who spoke just before the lock was given up could not start the next run.
        with suppress(Conflict, Refused):
            while self._drain_by is None:
                debate = await self._load(run.stream)
                if debate.run != number or not runs.needs_a_runner(debate):
                    return
                again = CarryOn(id=run.stream)
                number = await self._drive(run, again, Caller(caller.actor), watcher)

    async def _drive(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> int:
        """Hold the debate for one run, and give that run's number."""
        with self._locks.hold(run.stream), self._poller.watching(run.stream, run.news):
            await asyncio.to_thread(self._commands.execute, command, caller)
            debate = await self._load(run.stream)
            if not self._claims[run].done():
                self._claims[run].set_result(None)
                watcher.started(run.id)
            await RunLoop(
                store=self._store,
                commands=self._commands,
                models=self._models,
                slots=self._slots,
                queues=self._queues,
                actor=Actor(kind="runner", name=caller.actor.name, via=caller.actor.via),
                watcher=watcher,
                news=run.news,
                interrupted=lambda: self._interrupted or run.interrupted,
                drain_by=lambda: self._drain_by,
                debate=debate,
            ).to_the_end()
        return debate.run

    async def _load(self, stream: str) -> Debate:
        return await asyncio.to_thread(current, self._store, stream)


def _give_up(draft: Draft) -> None:
    runs.pause_run(draft, draft.debate.run, PauseCause.ERROR)
