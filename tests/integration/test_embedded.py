import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from moothall.adapters.embedded import Moothall, MoothallError
from support.desk import QUESTION
from support.model_server import HANG, error, wait_until


def test_a_failure_comes_back_paused_and_a_refusal_is_raised(home, server):
    with Moothall(home) as hall:
        server.script = lambda request: error(401)
        assert (hall.ask(QUESTION, id="d").status, hall.debate("d").decision) == ("paused", None)
        server.script = lambda request: None
        assert hall.resume("d").decision.outcome == "go"
        with pytest.raises(MoothallError, match="`colour` is not a known field") as refusal:
            hall.ask(QUESTION, colour="red")
        assert refusal.value.code == "invalid_argument"
        with ThreadPoolExecutor() as pool:
            assert {debate.status for debate in pool.map(hall.ask, [QUESTION] * 3)} == {"decided"}
        assert len(hall.debates(status="decided").debates) == 4


def test_cancelling_pauses_the_debate(home, server):
    async def cancel_and_resume():
        async with Moothall(home) as hall:
            asking = asyncio.create_task(hall.ask_async(QUESTION, id="d"))
            await asyncio.to_thread(wait_until, server.asked)
            asking.cancel()
            await asyncio.to_thread(wait_until, lambda: hall.debate("d").status == "paused")
            server.script = lambda request: None
            return await hall.resume_async("d")

    server.script = lambda request: HANG
    assert asyncio.run(cancel_and_resume()).status == "decided"


def test_one_hall_serves_one_event_loop_after_another(home):
    with Moothall(home) as hall:
        for _ in range(2):
            assert asyncio.run(hall.ask_async(QUESTION, models=["offline"])).status == "decided"
