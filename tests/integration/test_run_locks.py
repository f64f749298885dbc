"""A run's lock is taken and given up in a thread, so a slow database stalls nothing else."""

import asyncio
import threading
from contextlib import contextmanager

import pytest

from moothall.adapters.store.sqlite.run_locks import FileRunLocks
from moothall.application.runs.holding import holding
from moothall.domain.errors import Conflict
from support.model_server import PATIENCE


def test_a_run_never_touches_its_lock_on_the_event_loop(desk, monkeypatch):
    hold, on_loop = FileRunLocks.hold, []

    @contextmanager
    def noting(locks, stream):
        on_loop.append(asyncio._get_running_loop() is not None)
        with hold(locks, stream):
            yield
        on_loop.append(asyncio._get_running_loop() is not None)

    monkeypatch.setattr(FileRunLocks, "hold", noting)
    assert desk.ask(models=["offline"]).status == "decided"
    assert on_loop == [False, False]


def test_a_task_cancelled_while_taking_the_lock_leaves_it_free(tmp_path):
    taken, go_on = threading.Event(), threading.Event()

    class SlowLocks(FileRunLocks):
        @contextmanager
        def hold(self, stream):
            with super().hold(stream):
                taken.set()
                go_on.wait(PATIENCE)
                yield

    locks = FileRunLocks(tmp_path / "runs")

    async def cancel_midway():
        task = asyncio.create_task(holding(SlowLocks(tmp_path / "runs"), "d").__aenter__())
        await asyncio.to_thread(taken.wait, PATIENCE)
        task.cancel()
        with pytest.raises(Conflict):
            await holding(locks, "d").__aenter__()
        go_on.set()
        await asyncio.wait([task])
        async with holding(locks, "d"):
            return task.cancelled()

    assert asyncio.run(cancel_midway())


def test_a_loop_that_closes_while_the_lock_is_being_given_up_leaves_it_free(tmp_path):
    locks = FileRunLocks(tmp_path / "runs")

    async def close_midway():
        leaving = asyncio.Event()

        async def run():
            async with holding(locks, "d"):
                leaving.set()

        task = asyncio.create_task(run())
        await leaving.wait()
        return task

    task = asyncio.run(close_midway())
    with locks.hold("d"):
        assert task.done()
