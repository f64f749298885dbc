import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from support.api import Api
from support.court import Court
from support.desk import QUESTION, Desk, database
from support.model_server import HANG, PATIENCE, error, wait_until

COUNCIL = {"topic": QUESTION, "protocol": "council", "models": ["openai:m"]}


def decided(api, debate_id="d"):
    return wait_until(lambda: api("GetDebate", id=debate_id)["decision"])


def test_a_server_resumes_what_a_crash_left_and_asks_again_only_what_was_in_flight(
    api, moothall, server
):
    server.script = lambda request: HANG if request.form == "ballot" else None
    assert api("OpenDebate", id="d", **COUNCIL)["status"] == "active"
    api("OpenDebate", id="by-hand", topic="Seeds")
    wait_until(lambda: len(server.asked("ballot")) == 5)
    api.stop(signal.SIGKILL)

    server.script = lambda request: None
    again = Api(moothall)
    assert decided(again)["outcome"] == "go"
    asked = Counter(request.form for request in server.asked())
    assert asked == {"proposal": 5, "critique": 5, "ballot": 10, "record": 1}
    assert again("GetDebate", id="by-hand")["version"] == 2
    assert again("Replay", id="d")["ok"]


def test_sigterm_lets_calls_in_flight_finish_and_the_next_start_goes_on(moothall, server):
    release = threading.Event()
    server.script = lambda request: release.wait(PATIENCE) and None
    api = Api(moothall, MOOTHALL_CONCURRENCY="3", MOOTHALL_DRAIN_SECONDS=str(PATIENCE))
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(api, "Ask", id="d", **COUNCIL)
        wait_until(lambda: len(server.asked()) == 3)
        stopped = pool.submit(api.stop)
        wait_until(lambda: any("draining" in line for line in api.lines))
        release.set()
        assert (asked.result()["status"], len(asked.result()["transcript"])) == ("active", 3)
        stopped.result()
    assert len(server.asked()) == 3

    assert decided(Api(moothall))["absent"] == []
    assert len(server.asked()) == 16


def test_a_call_that_outlasts_the_drain_is_cancelled_and_leaves_no_failure(moothall, server):
    server.script = lambda request: HANG
    api = Api(moothall, MOOTHALL_DRAIN_SECONDS="0.2")
    api("OpenDebate", id="d", **COUNCIL)
    wait_until(lambda: len(server.asked()) == 5)
    api.stop()
    assert all(request.hung_up.wait(PATIENCE) for request in server.asked())
    debate = moothall.json("show", "d")
    assert (debate["status"], debate["failures"]) == ("active", [])


def test_a_full_queue_is_refused_with_retry_after_and_changes_nothing(moothall, server):
    server.script = lambda request: HANG
    api = Api(moothall, MOOTHALL_QUEUE_LIMIT="2")
    first = api("OpenDebate", {"Idempotency-Key": "k"}, id="a", **COUNCIL)
    api("OpenDebate", id="b", **COUNCIL)
    for method, fields in (
        ("OpenDebate", COUNCIL),
        ("Ask", {"topic": QUESTION}),
        ("ForkDebate", {"id": "a", "at": 2}),
    ):
        refused = api.post(method, json=fields)
        assert (refused.status_code, refused.json()["code"]) == (429, "resource_exhausted")
        assert int(refused.headers["Retry-After"]) > 0
    assert len(api("ListDebates")["debates"]) == 2
    assert api("OpenDebate", {"Idempotency-Key": "k"}, id="a", **COUNCIL) == first
    api("OpenDebate", id="by-hand", topic="Seeds")
    api("ForkDebate", id="by-hand", at=2)

    api("ForceClose", id="a", reason="room")
    wait_until(lambda: api.post("OpenDebate", json=COUNCIL).status_code == 200)


def test_a_burst_fills_the_queue_exactly(moothall, server):
    server.script = lambda request: HANG
    api = Api(moothall, MOOTHALL_QUEUE_LIMIT="12")
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda _: api.post("OpenDebate", json=COUNCIL), range(16))
        assert Counter(answer.status_code for answer in answers) == {200: 12, 429: 4}


def test_a_retry_needs_a_place_in_the_queue(moothall, server):
    api = Api(moothall, MOOTHALL_QUEUE_LIMIT="1")
    server.script = lambda request: error(400)
    paused = api("Ask", id="paused", **COUNCIL | {"protocol": "round-robin"})
    server.script = lambda request: HANG
    wait_until(lambda: api.post("OpenDebate", json={"id": "d", **COUNCIL}).is_success)
    retry = {"id": "paused", "seat": paused["failures"][0]["seat"]}
    assert api.post("RetryTurn", json=retry).status_code == 429
    assert api("GetDebate", id="paused") == paused

    api("ForceClose", id="d", reason="room")
    wait_until(lambda: api.post("RetryTurn", json=retry).is_success)


def test_a_force_close_from_another_process_hangs_up_and_no_turn_follows(api, server, home):
    server.script = lambda request: HANG
    api("OpenDebate", id="d", **COUNCIL)
    wait_until(lambda: len(server.asked()) == 5)
    with Desk(home) as desk:
        version = desk.force_close().version
        assert all(request.hung_up.wait(PATIENCE) for request in server.asked())
        api.stop()
        assert (desk.show().version, len(desk.events("calls.abandoned"))) == (version + 1, 1)
        assert len(server.asked()) == 5


def test_recovery_never_starts_a_program_and_says_that_the_run_stopped(moothall, tmp_path):
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho ran >> {tmp_path}/runs\nkill -9 $PPID\n")
    program.chmod(0o755)
    moothall.environment["PATH"] = str(program.parent)
    moothall(
        "ask", QUESTION, "--id", "d", "--protocol", "speed", "--model", "cli:claude", expect=-9
    )
    assert moothall.json("show", "d")["status"] == "active"

    api = Api(moothall)
    assert wait_until(lambda: api("GetDebate", id="d")["pause"])["cause"] == "error"
    assert (tmp_path / "runs").read_text() == "ran\n"
    assert api("Replay", id="d")["ok"]


def test_an_agent_that_is_removed_fails_only_its_own_turns_and_a_moved_one_is_followed(api, server):
    for name in ("kept", "removed", "moved"):
        api("AgentService/AddAgent", name=name, model=f"openai:{name}", url=server.url)
    seats = {"me": "human", "a": "kept", "b": "removed", "c": "moved", "scribe": "kept"}
    api("OpenDebate", id="d", topic="Seeds", protocol="round-robin", rounds=1, seats=seats)
    api("AgentService/RemoveAgent", name="removed")
    api("AgentService/EditAgent", name="moved", model="offline")
    assert api("SubmitTurn", id="d", seat="me", content="Lend them.")["warnings"] == []
    decided(api)
    debate = api("GetDebate", id="d")
    [failure] = debate["failures"]
    assert (failure["seat"], "has been removed" in failure["cause"]) == ("b", True)
    assert [turn["model"] for turn in debate["transcript"] if turn["seat"] == "c"] == ["offline"]
    assert {request.body["model"] for request in server.asked()} == {"kept"}


def test_a_run_that_this_server_cannot_start_is_paused_not_stranded(moothall, server, home):
    with Desk(home) as desk:
        desk.open("round-robin", seats={"me": "human", "a": "openai:m", "scribe": "offline"})
    api = Api(moothall, OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert "OPENAI_API_KEY" in api("SubmitTurn", id="d", seat="me", content="Hm.")["warnings"][0]
    assert wait_until(lambda: api("GetDebate", id="d")["pause"])["cause"] == "error"


def test_configured_limits_do_not_override_the_callers_own(moothall, server):
    server.script = lambda request: error(503, headers={"retry-after-ms": "1"})
    api = Api(moothall, MOOTHALL_ATTEMPTS="3")
    api("Ask", topic=QUESTION, protocol="dialectic", settings={"attempts": 1})
    assert len(server.asked()) == 1


def test_a_drain_answers_a_waiting_retry_and_a_waiting_mcp_call(moothall, server):
    api = Api(moothall, MOOTHALL_DRAIN_SECONDS="0.2")
    court = Court(api, server)
    server.script = lambda request: error(500)
    court.run([court.agent("Ada")])
    server.script, before = lambda request: HANG, len(server.asked())
    arguments = {"name": "ask", "arguments": {"question": QUESTION}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": arguments}
    accept = {"Accept": "application/json, text/event-stream"}
    with ThreadPoolExecutor() as pool:
        retry = pool.submit(court, "POST", "discussions/1/retry/1")
        asked = pool.submit(api.http.post, "/mcp", json=call, headers=accept)
        wait_until(lambda: len(server.asked()) == before + 6)
        api.stop()
        assert retry.result() == {"status": "retry initiated"}
        assert '"status":"active"' in asked.result().text


def test_a_damaged_read_model_does_not_keep_the_server_from_starting(moothall, server, home):
    with Desk(home) as desk, database(home) as connection:
        desk.open("speed", models=["offline"])
        connection.execute("UPDATE states SET doc = '{'")
    api = Api(moothall)
    wait_until(lambda: api.post("GetDebate", json={"id": "d"}).json().get("decision"))
