import asyncio

from moothall.application.runs import single_file
from moothall.application.runs.single_file import SingleFile
from support.model_server import PATIENCE


def test_each_goes_when_the_one_ahead_is_done_even_if_it_failed():
    line, steps = SingleFile(), []

    async def go(number):
        async with line.turn():
            steps.append(number)
            await asyncio.sleep(0.01)
            steps.append(number)
            raise LookupError

    async def burst():
        await asyncio.gather(*map(go, range(3)), return_exceptions=True)

    asyncio.run(burst())
    asyncio.run(burst())
    assert steps == [0, 0, 1, 1, 2, 2] * 2


def test_nobody_waits_out_those_who_are_stuck(monkeypatch):
    monkeypatch.setattr(single_file, "PATIENCE_SECONDS", 0.01)
    line, everyone = SingleFile(), asyncio.Barrier(3)

    async def go():
        async with asyncio.timeout(PATIENCE), line.turn():
            return await everyone.wait()

    async def burst():
        return await asyncio.gather(go(), go(), go())

    assert sorted(asyncio.run(burst())) == [0, 1, 2]
