import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from unittest.mock import Mock

import pytest

from moothall.application.messages.commands import Ask, ResumeDebate, RetryTurn, SubmitTurn
from moothall.application.messages.fields import parse
from moothall.application.read_models.loading import current
from moothall.application.runs import in_process, runner
from moothall.domain.errors import Conflict, Refused, Unavailable
from support.desk import MEMBERS, QUESTION, Desk
from support.model_server import HANG, PATIENCE, error, sensible, wait_until

DOWN = ["skeptic", "risk_analyst", "cost_roi"]
DIALECTIC = {"id": "d", "topic": QUESTION, "protocol": "dialectic"}


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def test_the_seats_of_a_phase_are_asked_at_once(desk, server):
    together = threading.Barrier(5, timeout=PATIENCE)

    def script(request):
        if request.seat != "chair":
            together.wait()

    server.script = script
    assert desk.ask().failures == []


def test_the_cap_on_concurrency_holds(home, server):
    alone = threading.Lock()

    def script(request):
        if not alone.acquire(blocking=False):
            return error(400, "two at once")
        threading.Event().wait(0.02)
        alone.release()
        return None

    server.script = script
    with Desk(home, concurrency=1) as desk:
        assert desk.ask().failures == []


@pytest.mark.parametrize("phase", ["proposal", "critique", "ballot"])
def test_without_a_quorum_the_run_pauses_and_resume_asks_only_the_absent(desk, server, phase):
    server.script = lambda r: error(401) if r.seat in DOWN and r.form == phase else None
    paused = desk.ask()
    assert (paused.status, paused.decision, paused.pause.absent) == ("paused", None, DOWN)
    assert sorted(failure.seat for failure in paused.failures) == sorted(DOWN)

    server.script = lambda request: None
    server.requests.clear()
    resumed = desk.resume()
    assert sorted(request.seat for request in server.asked(phase)) == sorted(DOWN)
    assert (resumed.status, resumed.failures, resumed.decision.absent) == ("decided", [], [])


def test_a_passing_failure_is_retried_and_every_attempt_is_recorded(desk, server):
    busy = error(503, headers={"retry-after-ms": "1"})
    server.script = lambda r: busy if (r.seat, r.form) == ("skeptic", "proposal") else None
    debate = desk.ask(settings={"attempts": 4})
    assert [e.data["final"] for e in desk.events("attempt.failed")] == [False] * 3 + [True]
    assert len(server.asked("proposal")) == 4 + 4
    assert [(f.seat, f.kind, f.attempts) for f in debate.failures] == [
        ("skeptic", "server_error", 4)
    ]


def test_a_wait_that_passes_the_deadline_is_not_waited_for(desk, server):
    server.script = lambda request: error(429, headers={"Retry-After": "9999"})
    assert desk.ask(protocol="dialectic").failures[0].kind == "rate_limited"
    assert len(server.asked()) == 1


def test_a_timeout_closes_the_connection_and_is_named(desk, server):
    server.script = lambda request: HANG
    debate = desk.ask(protocol="dialectic", settings={"timeout": 1.5})
    assert (debate.failures[0].kind, debate.status) == ("timeout", "paused")
    assert "1.5 s" in debate.failures[0].cause
    assert all(request.hung_up.wait(PATIENCE) for request in server.asked())


def test_a_force_close_from_elsewhere_cancels_the_calls_in_flight(desk, server, background):
    server.script = lambda request: HANG
    run = background(desk.ask)
    wait_until(lambda: len(server.asked()) == 5)
    with Desk(desk.home) as other:
        with pytest.raises(Conflict, match="already being run"):
            other.resume()
        other.force_close()
    assert run.result(PATIENCE).status == "force_closed"
    assert all(request.hung_up.wait(PATIENCE) for request in server.asked())
    assert [e.type for e in desk.log().events[-2:]] == ["debate.force_closed", "calls.abandoned"]
    (line,) = desk.report("usage")
    assert (line.calls, line.calls_without_usage, line.input_tokens) == (5, 5, None)
    assert (desk.show().usage.abandoned_calls, desk.show().usage.input_tokens) == (5, None)
    with pytest.raises(Refused):
        desk.resume()


def test_a_reply_to_a_prompt_with_since_erased_text_is_refused_and_asked_again(desk, server):
    def script(request):
        if request.seat == "Wind" and request.form == "speech":
            return "The password is hunter2."
        if "hunter2" in request.user:
            desk.redact(turn=0)
            return "Echoing hunter2."
        return None

    server.script = script
    debate = desk.ask(protocol="dialectic")
    assert [turn.content for turn in debate.transcript[:2]] == ["[erased]", "Words of llaW."]
    assert [request.seat for request in server.asked("speech")] == ["Wind", "Wall", "Wall", "Door"]


def test_a_text_that_the_run_has_read_is_not_shown_again_once_erased(desk, server):
    def script(request):
        if "hunter2" in request.user and request.seat == "Door":
            desk.redact(document=0)

    server.script = script
    desk.ask(protocol="dialectic", context=[{"text": "The password is hunter2."}])
    shown = [(request.seat, "hunter2" in request.user) for request in server.asked("speech")]
    assert shown == [("Wind", True), ("Wall", True), ("Door", True), ("Door", False)]


def test_a_reply_from_an_older_run_is_refused(desk, server):
    def script(request):
        desk.do(ResumeDebate)
        return sensible(request)

    server.script = script
    debate = desk.ask(protocol="dialectic")
    assert (debate.status, debate.transcript) == ("active", [])


def test_a_reply_from_a_model_that_has_lost_its_seat_is_refused(desk, server):
    def script(request):
        if request.seat != "A" or request.body["model"] != "m":
            return None
        if len(server.asked()) == 1:
            return error(400)
        desk.do(RetryTurn, seat="A", model="openai:other")
        return None

    server.script = script
    debate = desk.ask(protocol="round-robin", roles={"members": ["A", "B"]}, rounds=2)
    assert [turn.model for turn in debate.transcript if turn.seat == "A"] == ["openai:other"] * 2


def test_resume_keeps_the_settings_and_records_any_change(home, server):
    server.script = lambda request: error(404)
    with Desk(home, timeout=20, max_output_tokens=100) as desk:
        desk.ask(settings={"timeout": 50, "temperature": 0.5})
    server.script = lambda request: None
    with Desk(home, timeout=20, max_output_tokens=900) as desk:
        debate = desk.resume(models=["openai:other"])
        assert len(desk.events("seat.reassigned")) == len(MEMBERS) + 1
        assert len(desk.events("settings.changed")) == 1
    sent = server.asked()[-1].body
    assert (sent["model"], sent["temperature"], sent["max_tokens"]) == ("other", 0.5, 900)
    assert debate.settings.timeout == 50


def test_a_bug_in_a_provider_pauses_the_debate(desk, monkeypatch):
    async def explode(*_):
        raise ZeroDivisionError

    monkeypatch.setattr(
        "moothall.adapters.providers.offline.provider.OfflineProvider.complete", explode
    )
    with pytest.raises(ZeroDivisionError):
        desk.ask(models=["offline"])
    assert desk.show().pause.cause == "error"


def test_calls_go_on_while_slow_work_holds_every_shared_thread(desk, server):
    asked, retried = threading.Event(), threading.Event()

    def script(request):
        if asked.is_set():
            return retried.set()
        asked.set()
        return error(503, headers={"retry-after-ms": "300"})

    async def ask():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        async with aclosing(desk.application):
            _, run = await desk.client.execute(parse(Ask, **DIALECTIC, models=["openai:m"]))
            await asyncio.get_running_loop().run_in_executor(ThreadPoolExecutor(), asked.wait)
            assert await asyncio.to_thread(retried.wait, PATIENCE)
            await run.finished()

    server.script = script
    asyncio.run(ask())
    assert desk.show().status == "decided"


def test_a_run_that_could_not_start_is_taken_up_even_during_a_stale_look(desk, monkeypatch):
    looked, spoken = threading.Event(), threading.Event()

    def slow_look(*arguments):
        debate = current(*arguments)
        looked.set()
        spoken.wait(PATIENCE)
        return debate

    async def serve():
        async with aclosing(desk.application) as application:
            await application.recover()
            opening = parse(Ask, **DIALECTIC, models=["offline"], seats={"Wind": "human"})
            _, run = await desk.client.execute(opening)
            monkeypatch.setattr(in_process, "current", slow_look)
            await desk.services.dispatch.supervise(desk.show().stream)
            await asyncio.to_thread(looked.wait, PATIENCE)
            monkeypatch.setattr(runner, "current", Mock(side_effect=Unavailable))
            turn = SubmitTurn(id=run.id, seat="Wind", content="Words.")
            assert (await desk.client.execute(turn)).run.start_error
            spoken.set()
            await asyncio.to_thread(wait_until, lambda: len(desk.show().transcript) == 3)

    asyncio.run(serve())
