"""Runs that workers drive. The command that makes one due has queued it in its own transaction."""

import asyncio
from contextlib import aclosing

from moothall.application.debates.handlers import Commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ResumeDebate
from moothall.application.messages.run import Run, Watcher
from moothall.application.messages.streams import Stopping
from moothall.application.messages.views import Receipt
from moothall.application.ports.runs import Queue, RunLocks
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.streams.log_poller import LogPoller
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Unavailable
from moothall.domain.rules.runs import needs_a_runner


class WorkerRuns:
    def __init__(
        self, store: Store, commands: Commands, locks: RunLocks, poller: LogPoller, queue: Queue
    ) -> None:
        self._store = store
        self._commands = commands
        self._locks = locks
        self._poller = poller
        self._queue = queue
        self._waits: set[asyncio.Task[None]] = set()
        """The event loop itself keeps no task alive."""

    async def backlog(self) -> int:
        def count() -> int:
            with self._store.reading() as snapshot:
                return self._queue.size(snapshot)

        return await asyncio.to_thread(count)

    async def resume(
        self, run: Run, command: ResumeDebate, caller: Caller, watcher: Watcher
    ) -> Receipt:
        def under_the_lock() -> tuple[Receipt, Debate]:
            with self._locks.hold(run.stream):
                receipt = self._commands.execute(command, caller)
            return receipt, current(self._store, run.stream)

        receipt, debate = await asyncio.to_thread(under_the_lock)
        await self.join(run, debate, caller, watcher)
        return receipt

    async def join(self, run: Run, debate: Debate, caller: Caller, watcher: Watcher) -> Run:
        if needs_a_runner(debate):
            watcher.started(run.id)
            run.task = asyncio.create_task(self._wait(debate, watcher))
            self._waits.add(run.task)
            run.task.add_done_callback(self._waits.discard)
        return run

    async def supervise(self, stream: str) -> None:
        def enqueue() -> None:
            with self._store.writing() as tx:
                self._queue.add(tx, stream)

        await asyncio.to_thread(enqueue)

    async def _wait(self, debate: Debate, watcher: Watcher) -> None:
        """Until the workers have done all they can, or this server is stopping."""
        while True:
            try:
                async with aclosing(self._poller.changes(debate.stream)) as changes:
                    async for _ in changes:
                        seen = debate.version
                        debate = await asyncio.to_thread(current, self._store, debate.stream)
                        for envelope in debate.history[seen:]:
                            watcher.recorded(envelope)
                        if not needs_a_runner(debate):
                            return
            except Stopping:
                return
            except Unavailable:  # the workers outlast it, and so does this wait
                await asyncio.sleep(1)
