"""The queue worker: it runs debates, survives database outages and requeues dead workers' jobs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import psycopg
from procrastinate import App, JobContext, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.worker import Worker

from moothall.adapters.store.postgres.connecting import Address
from moothall.adapters.store.postgres.queue import TASK
from moothall.application.logging import log

HEARTBEAT_SECONDS = 2
DEAD_AFTER_SECONDS = 10


class _Unfinished(Exception):
    """Puts the job back in the queue."""


class DebateWorker:
    def __init__(
        self, address: Address, run_job: Callable[[str], Awaitable[bool]], places: int
    ) -> None:
        self._run_job = run_job
        self._places = places
        self._jobs: set[int | None] = set()
        connector = PsycopgConnector(kwargs=address.parts, min_size=1, max_size=3, timeout=5)
        self._app = App(connector=connector)
        self._app.task(name=TASK, pass_context=True, retry=RetryStrategy(linear_wait=1))(self._job)

    async def work(self) -> None:
        """Run until cancelled, which puts its jobs back in the queue."""
        while True:
            try:
                async with self._app.open_async():
                    await self._run_worker()
            except (ConnectorException, psycopg.Error):
                if (task := asyncio.current_task()) and task.cancelling():
                    return  # with the database down, its jobs are later requeued as stalled
            log.warning("queue_lost")
            await asyncio.sleep(1)

    async def _run_worker(self) -> None:
        """Run Procrastinate's worker, which stops when it loses the database."""
        worker = Worker(
            self._app,
            concurrency=self._places,
            fetch_job_polling_interval=1,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            # A job only waits on its run, which goes on or drains by itself and holds its own lock.
            shutdown_graceful_timeout=0,
            delete_jobs="always",
            install_signal_handlers=False,
        )
        requeuing = asyncio.create_task(self._requeue_stalled(worker))
        try:
            await worker.run()  # type: ignore[no-untyped-call]
        finally:
            requeuing.cancel()

    async def _job(self, context: JobContext, stream: str) -> None:
        self._jobs.add(context.job.id)
        try:
            if not await self._run_job(stream):
                raise _Unfinished
        finally:
            self._jobs.discard(context.job.id)

    async def _requeue_stalled(self, worker: Worker) -> None:
        """Requeue dead workers' jobs, and our own whose completion never reached the database."""
        manager, strays = self._app.job_manager, set[int | None]()
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            with suppress(ConnectorException):  # such as another worker's getting there first
                ours = await manager.list_jobs_async(status="doing", worker_id=worker.worker_id)
                earlier, strays = strays, {job.id for job in ours} - self._jobs
                stalled = await manager.get_stalled_jobs(seconds_since_heartbeat=DEAD_AFTER_SECONDS)
                for job in (*stalled, *(job for job in ours if job.id in earlier & strays)):
                    await manager.retry_job(job)
                    log.warning("run_requeued", debate=job.lock)
