"""The runner asks whichever seats `next_step` names, at once, until none is left to ask."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from moothall.application.calling import SeatCall
from moothall.application.commands import Caller, OpenDebate, ResumeDebate
from moothall.application.handlers import Commands
from moothall.application.log import log
from moothall.application.ports import Providers, RunLocks, Store
from moothall.application.queries import load
from moothall.domain import running
from moothall.domain.chain import Envelope
from moothall.domain.debate import Debate
from moothall.domain.errors import Conflict, MoothallError, Superseded
from moothall.domain.events import Event
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.engine import due_models
from moothall.domain.terms import Actor, PauseCause, Step

POLL_SECONDS = 0.2
"""How often a run looks for what other processes did, such as a force close."""


class Watcher:
    """Follows a run. Override what you want to hear of."""

    def started(self, debate_id: str) -> None:
        pass

    def asking(self, step: Step, seat: str, model: str) -> None:
        pass

    def recorded(self, envelope: Envelope[Event]) -> None:
        pass


@dataclass(eq=False)
class Run:
    id: str
    stream: str
    watcher: Watcher
    task: "asyncio.Task[None] | None" = None
    claimed: "asyncio.Future[None]" = field(default_factory=asyncio.Future)

    async def finished(self) -> None:
        """Cancelling the wait leaves the run going."""
        if self.task:
            await asyncio.shield(self.task)


class Runner:
    def __init__(
        self,
        store: Store,
        commands: Commands,
        providers: Providers,
        locks: RunLocks,
        concurrency: int,
    ) -> None:
        self._store = store
        self._commands = commands
        self._providers = providers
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
            receipt = await asyncio.to_thread(self._commands.execute, command, caller)
            return await self.follow_up(receipt.id, caller, watcher)
        if await asyncio.to_thread(self._commands.repeated, command, caller):
            return await self.follow_up(command.id, caller, watcher)
        debate = await asyncio.to_thread(self._load, command.id)
        return await self._launch(
            Run(command.id, debate.stream, watcher or Watcher()), command, caller
        )

    async def follow_up(
        self, debate_id: str, caller: Caller, watcher: Watcher | None = None
    ) -> Run:
        """See that the debate has a runner if a model is due to speak. Otherwise do nothing."""
        debate = await asyncio.to_thread(self._load, debate_id)
        if ours := next((run for run in self._runs if run.stream == debate.stream), None):
            return ours
        run = Run(debate_id, debate.stream, watcher or Watcher())
        if debate.status is Status.ACTIVE and due_models(debate):
            with suppress(Conflict):
                return await self._launch(run, ResumeDebate(id=debate_id), Caller(caller.actor))
        return Run(debate_id, debate.stream, run.watcher)

    def interrupt(self) -> None:
        """Have every run, even one just starting, cancel its calls and pause. Safe in a signal."""
        self._interrupted = True

    async def aclose(self) -> None:
        """Pause every debate that this process is running."""
        self.interrupt()
        await asyncio.gather(*(run.finished() for run in self._runs), return_exceptions=True)
        await self._providers.aclose()
        self._slots.clear()
        self._interrupted = False

    async def _launch(self, run: Run, command: ResumeDebate, caller: Caller) -> Run:
        run.task = task = asyncio.create_task(self._run(run, command, caller))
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

    async def _run(self, run: Run, command: ResumeDebate, caller: Caller) -> None:
        actor = Actor(kind="runner", name=caller.actor.name, via=caller.actor.via)
        with self._locks.hold(run.stream):
            await asyncio.to_thread(self._commands.execute, command, caller)
            debate = await asyncio.to_thread(self._load, run.stream)
            run.claimed.set_result(None)
            run.watcher.started(run.id)
            try:
                await self._drive(run, debate, actor)
            except BaseException as error:
                cancelled = isinstance(error, asyncio.CancelledError)
                # If the store itself failed, the debate stays active, and can still be resumed.
                with suppress(MoothallError):
                    self._pause(
                        debate, actor, PauseCause.INTERRUPTED if cancelled else PauseCause.ERROR
                    )
                raise
            if self._interrupted:
                await asyncio.to_thread(self._pause, debate, actor, PauseCause.INTERRUPTED)

    async def _drive(self, run: Run, debate: Debate, actor: Actor) -> None:
        number = debate.run
        calls: dict[tuple[Step, str], asyncio.Task[None]] = {}
        try:
            while not self._interrupted and (debate.status, debate.run) == (Status.ACTIVE, number):
                for (step, seat), model in due_models(debate).items():
                    if (step, seat) not in calls:
                        call = self._ask(run, debate, actor, step, seat, model)
                        calls[step, seat] = asyncio.create_task(call)
                if not calls:
                    return
                await asyncio.wait(
                    calls.values(), timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                # Forget a call only before loading, or a stale state would make it due again.
                for key in [key for key, task in calls.items() if task.done()]:
                    calls.pop(key).result()
                seen, debate = debate.version, await asyncio.to_thread(self._load, run.stream)
                for envelope in debate.history[seen:]:
                    run.watcher.recorded(envelope)
        finally:
            for task in calls.values():
                task.cancel()
            await asyncio.gather(*calls.values(), return_exceptions=True)

    async def _ask(
        self, run: Run, debate: Debate, actor: Actor, step: Step, seat: str, model: str
    ) -> None:
        provider = self._providers.provider(model)
        # The timeout starts once there is a slot: time in the queue is not the model's fault.
        async with self._slots[provider.endpoint]:
            run.watcher.asking(step, seat, model)
            await SeatCall(
                store=self._store,
                commands=self._commands,
                actor=actor,
                stream=run.stream,
                run=debate.run,
                step=step,
                seat=seat,
                model=model,
                provider=provider,
                settings=debate.settings,
            ).make()

    def _pause(self, debate: Debate, actor: Actor, cause: PauseCause) -> None:
        with suppress(Superseded):
            pause = partial(running.pause_run, run=debate.run, cause=cause)
            self._commands.change(debate.stream, actor, pause)

    def _load(self, debate_id: str) -> Debate:
        with self._store.reading() as snapshot:
            return load(snapshot, debate_id)
