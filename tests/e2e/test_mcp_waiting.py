"""The MCP tools that run models: how long they wait, and which arguments they take."""

import os
import signal
import threading
from functools import partial

import pytest

from support.api import Api
from support.desk import QUESTION, Desk
from support.mcp_client import THREAD, mcp_client, mcp_over_http, parsed
from support.model_server import HANG, PATIENCE, error, wait_until


@pytest.fixture
def gate(server):
    """No model answers until it is set."""
    gate = threading.Event()
    server.script = lambda request: gate.wait(PATIENCE) and None
    yield gate
    gate.set()


def start_waiting(mcp):
    """A `wait_debate` with no limit, once its first progress shows that it is waiting."""
    heard = []

    async def note(count, total, message):
        heard.append(message)

    call = partial(mcp.client.call_tool, progress_callback=note)
    waiting = mcp.portal.start_task_soon(call, "wait_debate", {"thread_id": THREAD})
    wait_until(lambda: heard)
    assert "waiting for" in heard[0]
    return waiting


def runs(home):
    with Desk(home) as desk:
        return sum(event.type == "run.started" for event in desk.log(THREAD).events)


def test_a_wait_that_passes_gives_the_id_and_a_later_call_the_decision(gate, server, mcp, home):
    first = mcp("ask", question=QUESTION, wait_seconds=0.1)
    assert (first["thread_id"], first["running"], first["decision"]) == (THREAD, True, None)
    assert (first["progress"]["turns"], len(first["progress"]["waiting_for"])) == (0, 5)
    assert "wait_debate" in first["advice"]
    assert mcp("wait_debate", wait_seconds=0.1)["progress"] == first["progress"]

    waiting = start_waiting(mcp)
    gate.set()
    last = parsed(waiting.result(PATIENCE))
    assert (last["status"], last["decision"]["outcome"]) == ("decided", "go")
    assert last.keys().isdisjoint({"running", "progress", "advice"})
    assert mcp("wait_debate") == last
    assert (runs(home), len(server.asked("proposal"))) == (1, 5)


def test_each_of_debate_halls_tools_that_run_models_can_stop_waiting(gate, server, mcp):
    held, server.script = server.script, lambda request: error(401)
    mcp.refusal("run_debate", topic=QUESTION)
    server.script = held
    started = [mcp("resume_debate", wait_seconds=0)] + [
        mcp(tool, topic=QUESTION, thread_id=None, wait_seconds=0)
        for tool in ("run_debate", "resolve_question")
    ]
    assert {(s["running"], s["status"], s["synthesis"]) for s in started} == {
        (True, "active", None)
    }
    assert "extract_decision_record" in started[-1]["advice"]
    gate.set()
    for result in started:
        synthesis = mcp("wait_debate", thread_id=result["thread_id"])["synthesis"]
        assert "Words of rooD." in synthesis
        assert (
            mcp("extract_decision_record", thread_id=result["thread_id"])["synthesis"] == synthesis
        )


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_server_has_a_default_that_a_call_overrides(gate, start_mcp, moothall, transport):
    def check(mcp):
        assert mcp("ask", question=QUESTION)["running"]
        assert mcp("wait_debate")["running"]
        gate.set()
        assert mcp("wait_debate", wait_seconds=PATIENCE)["status"] == "decided"
        other = mcp("ask", question=QUESTION, thread_id="other", wait_seconds=PATIENCE)
        assert other["status"] == "decided"

    if transport == "stdio":
        check(start_mcp(MOOTHALL_MCP_WAIT_SECONDS="0"))
    else:
        with mcp_over_http(Api(moothall, MOOTHALL_MCP_WAIT_SECONDS="0")) as mcp:
            check(mcp)


def test_cancelling_a_later_wait_leaves_the_run_going(gate, mcp, home):
    mcp("ask", question=QUESTION, wait_seconds=0)
    start_waiting(mcp).cancel()
    assert mcp("wait_debate", wait_seconds=0)["running"]
    gate.set()
    assert (mcp("wait_debate")["status"], runs(home)) == ("decided", 1)


def test_a_failure_after_the_wait_is_told_to_the_next_call(gate, server, mcp):
    server.script = lambda request: gate.wait(PATIENCE) and error(401, "key revoked")
    assert mcp("run_debate", topic=QUESTION, wait_seconds=0)["running"]
    gate.set()
    said = mcp.refusal("wait_debate")
    assert all(part in said for part in (THREAD, "paused", "key revoked"))


def test_a_run_outlives_its_server_if_another_is_waiting(server, mcp, home, tmp_path):
    server.script = lambda request: HANG
    with mcp_client(home, pid_file=tmp_path / "pid") as doomed:
        doomed("run_debate", topic=QUESTION, wait_seconds=0)
        wait_until(server.asked)
        waiting = start_waiting(mcp)
        assert runs(home) == 1
        server.script = lambda request: None
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert (parsed(waiting.result(PATIENCE))["status"], runs(home)) == ("decided", 2)


def test_a_client_that_leaves_pauses_the_run(server, start_mcp, home):
    server.script = lambda request: HANG
    with mcp_client(home) as leaving:
        leaving("run_debate", topic=QUESTION, wait_seconds=0)
        wait_until(server.asked)
    server.script = lambda request: None
    mcp = start_mcp()
    assert "resume_debate" in mcp.refusal("wait_debate")
    assert mcp("resume_debate")["status"] == "synthesis"


def test_a_wait_ends_when_a_person_is_due(server, mcp):
    mcp("ask", question=QUESTION, protocol="speed", seats={"Wall": "human"}, wait_seconds=0)
    result = mcp("wait_debate")
    assert (result["status"], result["next"]["seats"]) == ("active", ["Wall"])
    assert "running" not in result
    mcp("add_turn", role="Wall", content="Mind the cost.")
    assert mcp("wait_debate")["status"] == "decided"


def test_only_our_own_tools_refuse_an_unknown_argument(server, mcp):
    for name, value in {"files": ["/a"], "model": "openai:m", "budget": 1}.items():
        said = mcp.refusal("ask", question=QUESTION, **{name: value})
        assert f"ask does not take `{name}`; it takes question, " in said
    assert "does not take `timeout`" in mcp.refusal("wait_debate", timeout=1)
    for bad in ({"wait_seconds": -1}, {"wait_seconds": "soon"}, {"question_type": "closed"}):
        assert next(iter(bad)) in mcp.refusal("ask", question=QUESTION, **bad)
    assert (mcp("list_debates")["count"], server.requests) == (0, [])
    assert mcp("run_debate", topic=QUESTION, max_cost=1)["status"] == "synthesis"


def test_the_caller_can_say_what_kind_of_question_it_is(server, mcp):
    for kind, outcome in {"yes_no": "go", "open": "answered"}.items():
        result = mcp("ask", question="Der Umzug.", thread_id=kind, question_type=kind)
        assert result["decision"]["outcome"] == outcome
