"""The runs that this process drives, each an asyncio task that holds its debate's lock."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import Any

from moothall.application.agents.model_resolver import Models
from moothall.application.debates.handlers import Commands
from moothall.application.debates.resume import ContinueRun
from moothall.application.logging import log
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.messages.commands import ResumeDebate
from moothall.application.messages.run import Run, Watcher
from moothall.application.messages.views import Receipt
from moothall.application.ports.runs import RunLocks
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.runs.holding import holding
from moothall.application.runs.live_words import LiveWords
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
        self.words = LiveWords()
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, concurrency)
        )
        self._runs: dict[Run, asyncio.Future[Receipt]] = {}
        """Each run, and the receipt that it has once it has got hold of its debate."""
        self._supervised: dict[str, asyncio.Task[bool]] = {}
        self._interrupted = False
        self._drain_by: float | None = None
        self.serving = False
        """Only a server outlasts its callers, and so only a server supervises debates."""

    @property
    def running(self) -> int:
        return len(self._runs)

    async def backlog(self) -> int:
        return sum(started.done() for started in self._runs.values())

    async def resume(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> Receipt:
        stopping = [r for r in self._runs if r.stream == run.stream and r.interrupted]
        await asyncio.gather(*(r.finished() for r in stopping), return_exceptions=True)
        self._runs[run] = started = asyncio.Future[Receipt]()
        run.task = task = asyncio.create_task(self._run(run, command, caller, watcher))
        task.add_done_callback(partial(self._ended, run, isinstance(command, ContinueRun)))
        either: list[asyncio.Future[Any]] = [task, started]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()
        return started.result()

    async def join(self, run: Run, debate: Debate, caller: Caller, watcher: Watcher) -> Run:
        if runs.needs_a_runner(debate):
            with suppress(Conflict):  # it has one already
                await self.resume(run, ContinueRun(id=run.stream), caller, watcher)
                return run
        ours = (r for r, started in self._runs.items() if r.stream == run.stream and started.done())
        return next(ours, None) or Run(run.id, run.stream)

    async def supervise(self, stream: str) -> None:
        self._supervise(stream)

    async def run_job(self, stream: str) -> bool:
        """Run a debate until it needs no runner, outlasting a lost store. False if drained."""
        wait = _FIRST_WAIT_SECONDS
        while self._drain_by is None:
            try:
                if not runs.needs_a_runner(debate := await self._load(stream)):
                    return True
                await self._run_unattended(debate)
            except (Conflict, Unavailable):
                await asyncio.sleep(wait)
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
            except MoothallError as error:
                log.error("run_abandoned", debate=stream, code=error.code)
                return True
        return False

    def interrupt(self) -> None:
        """Have every run, even one just starting, cancel its calls and pause."""
        self._interrupted = True
        self._tell_the_runs()

    def drain(self, seconds: float) -> None:
        """Start no more calls, give those in flight this long, and leave the debates active."""
        self._drain_by = self._drain_by or time.monotonic() + seconds
        self._tell_the_runs()

    async def aclose(self) -> None:
        """Wait for a drain to end; without one, pause every debate that this process runs."""
        if self._drain_by is None:
            self.interrupt()
        self.serving = False
        for task in self._supervised.values():
            task.cancel()
        pending = (*self._supervised.values(), *(run.finished() for run in self._runs))
        await asyncio.gather(*pending, return_exceptions=True)
        await self._models.aclose()
        self._slots.clear()
        self._interrupted, self._drain_by = False, None

    def _tell_the_runs(self) -> None:
        for run in self._runs:
            run.news.set()

    def _supervise(self, stream: str) -> None:
        if not self.serving:
            return
        if job := self._supervised.get(stream):  # its last look may be older than this request
            job.add_done_callback(lambda _: self._supervise(stream))
            return
        self._supervised[stream] = job = asyncio.create_task(
            self.run_job(stream), context=Context()
        )
        job.add_done_callback(lambda _: self._supervised.pop(stream))

    async def _run_unattended(self, debate: Debate) -> None:
        # In the name of whoever left it due, but never as a local caller, who may start programs.
        actor = Actor(kind="runner", name=debate.history[-1].actor.name, via=REMOTE)
        stream, run = debate.stream, Run(debate.stream, debate.stream)
        try:
            await self.resume(run, ContinueRun(id=stream), Caller(actor), Watcher())
        except (Conflict, Unavailable):
            raise
        except MoothallError as error:  # such as a model that this process has no key for
            log.warning("run_refused", debate=stream, code=error.code)
            async with holding(self._locks, stream):
                with suppress(Refused):
                    await asyncio.to_thread(self._commands.change, stream, actor, _give_up)
        else:
            await run.finished()

    def _ended(self, run: Run, automatic: bool, task: "asyncio.Task[None]") -> None:
        began, error = self._runs.pop(run).done(), None if task.cancelled() else task.exception()
        if error and began:
            log.error("run_failed", debate=run.stream, error=type(error).__name__)
        never_began = error is not None and not (began or isinstance(error, Conflict))
        lost = isinstance(error, Unavailable) or (never_began and automatic)
        if lost and run.stream not in self._supervised:
            self._supervise(run.stream)

    async def _run(self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher) -> None:
        number = await self._run_under_lock(run, command, caller, watcher)
        # A person who spoke just before the lock was given up could not start the next run.
        with suppress(Conflict, Refused):
            while self._drain_by is None:
                debate = await self._load(run.stream)
                if debate.run != number or not runs.needs_a_runner(debate):
                    return
                again = ContinueRun(id=run.stream)
                number = await self._run_under_lock(run, again, Caller(caller.actor), watcher)

    async def _run_under_lock(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> int:
        async with holding(self._locks, run.stream):
            return await self._drive(run, command, caller, watcher)

    async def _drive(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> int:
        """Returns the number that the run has in the debate's events."""
        with self._poller.watching(run.stream, run.news):
            receipt = await asyncio.to_thread(self._commands.execute, command, caller)
            debate = await self._load(run.stream)
            if not self._runs[run].done():
                self._runs[run].set_result(receipt)
                watcher.started(run.id)
            await RunLoop(
                store=self._store,
                commands=self._commands,
                models=self._models,
                slots=self._slots,
                queues=self._queues,
                actor=Actor(kind="runner", name=caller.actor.name, via=caller.actor.via),
                watcher=watcher,
                words=self.words,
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
