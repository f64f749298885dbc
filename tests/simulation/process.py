"""One moothall service: it has its own loop, connections, caches and locks, and can die."""

import asyncio
from contextlib import contextmanager, suppress
from unittest.mock import patch

from moothall.adapters import bootstrap
from moothall.adapters.settings import Settings
from moothall.domain.errors import Damaged, MoothallError, Unavailable
from simulation.models import ScriptedProviders
from simulation.scheduler import Loop


class Died(BaseException):
    """Meets whatever a dead process tries, while its tasks are unwound."""


class NoAnswer(Exception):
    """The caller cannot know whether its request was carried out."""


class MortalStore:
    """Comes before either database's store, among a class's bases."""

    def __init__(self, process, world):
        super().__init__(world.database.address)
        self._process, self._world = process, world

    @contextmanager
    def reading(self):
        self._process.require_alive()
        with super().reading() as snapshot:
            self._may_fail("store: read fails")
            yield snapshot

    @contextmanager
    def writing(self):
        self._process.require_alive()
        with super().writing() as tx:
            yield tx
            self._world.commits += 1
            self._may_die("death: before a commit")
            self._may_fail("store: commit fails")
        self._world.witness.look()
        self._may_die("death: after a commit")

    def scrub(self, **options):
        self._process.require_alive()
        self._may_die("death: before a scrub")
        return super().scrub(**options)

    def _may_die(self, fault):
        if self._world.strikes(fault):
            self._process.kill()
            raise Died

    def _may_fail(self, fault):
        if self._world.strikes(fault):
            raise self._world.database.failure()


class Process:
    def __init__(self, world, delay=0):
        self._world = world
        self.alive = True
        self.serving = False
        self.loop = Loop(world.scheduler, self._task_failed)
        self._store = type("Store", (MortalStore, world.database.store), {})(self, world)
        self.loop.create_task(self._start(delay))

    async def _start(self, delay):
        await asyncio.sleep(delay)
        home = self._world.home
        settings = Settings.model_construct(home=home, concurrency=self._world.concurrency)
        parts = self._store, self._world.database.run_locks(self._store)
        try:
            with patch.object(bootstrap, "_open_store", lambda *_: parts):
                self.application = bootstrap.open_application(
                    settings, ScriptedProviders(self._world, self)
                )
            await self.application.recover()
        except Unavailable:  # a service that cannot read its store does not start
            self.kill()
        else:
            self.serving = True

    async def request(self, use):
        """Awaited on the callers' loop; `use(application)` runs on this process's."""
        answer = asyncio.get_running_loop().create_future()

        def answered(task):
            if answer.done():
                return
            if task.cancelled() or not self.alive:
                answer.set_exception(NoAnswer())
            elif task.exception():
                answer.set_exception(task.exception())
            else:
                answer.set_result(task.result())

        self.loop.create_task(use(self.application)).add_done_callback(answered)
        return await answer

    def stop(self, drain_seconds=None):
        """As SIGTERM does or, with no time to drain, Ctrl-C."""

        async def wind_down():
            if drain_seconds is None:
                self.application.interrupt()
            else:
                self.application.drain(drain_seconds)
            await self.application.aclose()
            self.kill()

        self.serving = False
        self.loop.create_task(wind_down())

    def kill(self):
        self.alive = self.serving = False

    def require_alive(self):
        if not self.alive:
            raise Died

    def bury(self):
        """Free its locks and connections. The witness's own keeps SQLite from tidying the WAL."""
        self.kill()
        with suppress(Died):
            self.loop.unwind()
        self._store.close()

    def _task_failed(self, error):
        expected = isinstance(error, MoothallError) and not isinstance(error, Damaged)
        if self.alive and not expected:
            self._world.broke("no crash", f"a task raised {error!r}", error)
