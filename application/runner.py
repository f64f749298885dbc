"""Starting runs, and keeping track of those that this process drives."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from moothall.application.commands import Caller, Command, OpenDebate, ResumeDebate, RetryTurn
from moothall.application.driving import Drive, Watcher
from moothall.application.handlers import Commands
from moothall.application.log import log
from moothall.application.models import Models
from moothall.application.ports import RunLocks, Store
from moothall.application.queries import load
from moothall.application.views import Receipt
from moothall.domain.debate import Debate
from moothall.domain.errors import Conflict, MoothallError, Refused
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.engine import due_models
from moothall.domain.terms import Actor


@dataclass(eq=False)
class Run:
    id: str
    stream: str = ""
    hindrance: str | None = None
    """Why a run that was due did not start."""
    interrupted: bool = False
    """Set it to cancel the calls in flight and pause the debate."""
    task: "asyncio.Task[None] | None" = None
    """None if there was nothing for this process to run."""
    claimed: "asyncio.Future[None]" = field(default_factory=asyncio.Future)

    async def finished(self) -> None:
        """Cancelling the wait leaves the run going."""
        if self.task:
            await asyncio.shield(self.task)


class Runner:
    def __init__(
        self, store: Store, commands: Commands, models: Models, locks: RunLocks, concurrency: int
    ) -> None:
        self._store = store
        self._commands = commands
        self._models = models
        self._locks = locks
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, concurrency)
        )
        self._runs: set[Run] = set()
        self._interrupted = False

    async def start(
        self, command: OpenDebate | ResumeDebate, caller: Caller, watcher: Watcher | None = None
    ) -> Run:
        """Open or take over a debate, and return once its run is under way."""
        if isinstance(command, OpenDebate):
            return (await self.execute(command, caller, watcher))[1]
        if await asyncio.to_thread(self._commands.repeated, command, caller):
            return await self.follow_up(command.id, caller, watcher)
        debate = await asyncio.to_thread(self._load, command.id)
        stopping = [run for run in self._runs if run.stream == debate.stream and run.interrupted]
        await asyncio.gather(*(run.finished() for run in stopping), return_exceptions=True)
        return await self._launch(Run(command.id, debate.stream), command, caller, watcher)

    async def execute(
        self, command: Command, caller: Caller, watcher: Watcher | None = None
    ) -> tuple[Receipt, Run]:
        """Carry a command out, then see that any model it leaves due to speak is asked."""
        receipt = await asyncio.to_thread(self._commands.execute, command, caller)
        retrying = isinstance(command, RetryTurn)
        if not (retrying or (receipt.next and receipt.next.by_model)):
            return receipt, Run(receipt.id)
        run = await self.follow_up(receipt.id, caller, watcher, unpause=retrying)
        warnings = [*receipt.warnings, *filter(None, [run.hindrance])]
        return receipt.model_copy(update={"warnings": warnings}), run

    def interrupt(self) -> None:
        """Have every run, even one just starting, cancel its calls and pause. Safe in a signal."""
        self._interrupted = True

    async def aclose(self) -> None:
        """Pause every debate that this process is running."""
        self.interrupt()
        await asyncio.gather(*(run.finished() for run in self._runs), return_exceptions=True)
        await self._models.aclose()
        self._slots.clear()
        self._interrupted = False

    async def follow_up(
        self, debate_id: str, caller: Caller, watcher: Watcher | None, *, unpause: bool = False
    ) -> Run:
        """See that any model due to speak is asked."""
        debate = await asyncio.to_thread(self._load, debate_id)
        if _needs_a_runner(debate) or (unpause and debate.status is Status.PAUSED):
            run, resume = Run(debate_id, debate.stream), ResumeDebate(id=debate_id)
            try:
                return await self._launch(run, resume, Caller(caller.actor), watcher)
            except Conflict:
                pass  # it has a runner already
            except MoothallError as error:  # the command itself is done, and must be acknowledged
                return Run(debate_id, hindrance=f"The run could not start: {error}")
        ours = (run for run in self._runs if run.stream == debate.stream and run.claimed.done())
        return next(ours, None) or Run(debate_id)

    async def _launch(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher | None
    ) -> Run:
        run.task = task = asyncio.create_task(self._run(run, command, caller, watcher or Watcher()))
        self._runs.add(run)
        task.add_done_callback(partial(self._ended, run))
        await asyncio.wait([task, run.claimed], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()
        return run

    def _ended(self, run: Run, task: "asyncio.Task[None]") -> None:
        self._runs.discard(run)
        if not task.cancelled() and (error := task.exception()) and run.claimed.done():
            log.error("run_failed", debate=run.stream, error=type(error).__name__)

    async def _run(self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher) -> None:
        number = await self._drive(run, command, caller, watcher)
        # A person who spoke just before the lock was given up could not start the next run.
        with suppress(Conflict, Refused):
            while True:
                debate = await asyncio.to_thread(self._load, run.stream)
                if debate.run != number or not _needs_a_runner(debate):
                    return
                number = await self._drive(
                    run, ResumeDebate(id=run.id), Caller(caller.actor), watcher
                )

    async def _drive(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> int:
        """Hold the debate for one run, and give that run's number."""
        with self._locks.hold(run.stream):
            await asyncio.to_thread(self._commands.execute, command, caller)
            debate = await asyncio.to_thread(self._load, run.stream)
            if not run.claimed.done():
                run.claimed.set_result(None)
                watcher.started(run.id)
            await Drive(
                store=self._store,
                commands=self._commands,
                models=self._models,
                slots=self._slots,
                actor=Actor(kind="runner", name=caller.actor.name, via=caller.actor.via),
                watcher=watcher,
                interrupted=lambda: self._interrupted or run.interrupted,
                debate=debate,
            ).to_the_end()
        return debate.run

    def _load(self, debate_id: str) -> Debate:
        with self._store.reading() as snapshot:
            return load(snapshot, debate_id)


def _needs_a_runner(debate: Debate) -> bool:
    return debate.status is Status.ACTIVE and bool(due_models(debate))
