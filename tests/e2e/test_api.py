import json
import signal
from pathlib import Path

import httpx2

from support.api import Api
from support.desk import QUESTION, bytes_in, database, dump
from support.model_server import error, wait_until


def test_every_command_and_query_is_served(api):
    assert api.origin.startswith("http://127.0.0.1:")
    api("OpenDebate", topic="Seeds", id="d", protocol="mediated")
    version = api("PickSpeaker", id="d", seat="Wall")["version"]
    turn = {"id": "d", "seat": "Wall", "content": "Secret.", "expected_version": version}
    first, again = (api("SubmitTurn", {"Idempotency-Key": "k"}, **turn) for _ in range(2))
    assert first == again
    api("CloseDebate", id="d", synthesis="Lend.")
    api("Redact", id="d", turn=0, reason="private")
    api("ForceClose", id="d", reason="withdrawn")
    assert api("Rebuild")["debates"] == 1
    assert [turn["content"] for turn in api("GetDebate", id="d")["transcript"]] == ["[erased]"]
    assert api("GetLog", id="d")["events"][0]["actor"]["via"] == "http"
    assert api("ListDebates")["debates"][0]["status"] == "force_closed"
    assert api("Verify")["ok"]

    schema = httpx2.get(f"{api.origin}/openapi.json", trust_env=False).json()
    assert len(schema["paths"]) == 85
    logged = api.stop(signal.SIGINT)
    events = {json.loads(line)["event"] for line in logged.splitlines()}
    assert events == {"command", "request", "draining"}
    assert "Secret." not in logged


def test_ask_pauses_resumes_and_is_safe_to_repeat(api, server):
    server.script = lambda request: error(401)
    assert api("Ask", {"Idempotency-Key": "k"}, topic=QUESTION, id="d")["status"] == "paused"
    server.script = lambda request: None
    decided = api("ResumeDebate", {"Idempotency-Key": "r"}, id="d")
    assert decided["decision"]["outcome"] == "go"
    assert api("Ask", {"Idempotency-Key": "k"}, topic=QUESTION, id="d") == decided
    assert api("ResumeDebate", {"Idempotency-Key": "r"}, id="d") == decided


def test_opening_with_models_runs_in_the_background(api):
    api("OpenDebate", topic=QUESTION, id="d", protocol="council", models=["offline"])
    assert wait_until(lambda: api("GetDebate", id="d")["decision"])["outcome"] == "go"


def test_bad_requests_get_a_code_and_a_cause_and_change_nothing(api, home):
    api("OpenDebate", topic="Seeds", id="d")
    before = dump(home)
    turn = {"id": "d", "seat": "Wind", "content": "Hello."}
    invalid, denied = (400, "invalid_argument"), (403, "permission_denied")
    cases = [
        ({"json": turn | {"content": " "}}, invalid, "`content` is blank"),
        ({"json": turn | {"content": "x" * 100_001}}, invalid, "100,000"),
        ({"json": turn | {"extra": 1}}, invalid, "`extra` is not a known field"),
        ({"json": turn | {"input_tokens": 2**53}}, invalid, "input_tokens"),
        ({"json": {"id": "d"}}, invalid, "`seat` is required"),
        ({"json": turn | {"id": "nobody"}}, (404, "not_found"), "nobody"),
        ({"json": turn | {"seat": "Door"}}, (400, "failed_precondition"), "not Door's turn"),
        ({"json": turn | {"expected_version": 1}}, (409, "aborted"), "version 2"),
        ({"content": b"{"}, invalid, "not valid JSON"),
        ({"content": b"\xff\xfe\xfd"}, invalid, "JSON"),
        ({"content": b'{"\\ud800": 1}'}, invalid, ""),
        ({"content": b"[" * 500_000}, invalid, "JSON"),
        ({"content": b" " * 2_000_001}, invalid, "2,000,000 bytes"),
        ({"content": iter([b" " * 1_000_001] * 2)}, invalid, "2,000,000 bytes"),
        ({"json": turn, "headers": {"Content-Type": "text/plain"}}, (415, invalid[1]), "json"),
        ({"json": turn, "headers": {"Host": "evil.example"}}, denied, "Host"),
        ({"json": turn, "headers": {"Origin": "https://evil.example"}}, denied, "Origin"),
        ({"json": turn, "headers": {"Origin": "http://127.0.0.1:1"}}, denied, "Origin"),
        ({"json": turn, "headers": {"Origin": "null"}}, denied, "Origin"),
    ]
    for request, expected, cause in cases:
        response = api.post("SubmitTurn", **request)
        body = response.json()
        assert ((response.status_code, body["code"]), body["details"]) == (expected, []), body
        assert cause in body["message"]
    assert api.post("Nothing").json()["code"] == "unimplemented"
    assert dump(home) == before
    api("SubmitTurn", {"Origin": api.origin}, **turn)


def test_a_port_in_use_is_named(api, moothall):
    port = api.origin.rpartition(":")[2]
    assert f"port {port}" in moothall("serve", "--port", port, expect=2).stderr


def test_a_persons_turn_sets_the_models_going_again(api):
    seats = {"accountable": "human"}
    waiting = api("Ask", topic=QUESTION, id="d", protocol="raci", seats=seats)
    assert waiting["next"]["seats"] == ["accountable"]
    api("Interject", id="d", content="News.")
    api("SubmitTurn", id="d", seat="accountable", content="GO")
    wait_until(lambda: api("GetDebate", id="d")["decision"])
    assert "Accepted" in api("ExportDebate", id="d", format="adr")["content"]
    definition = api("ListProtocols", name="speed")["protocols"][0]["definition"]
    assert api("Ask", topic=QUESTION, protocol=definition)["status"] == "decided"
    assert api("ReadMessage", topic="Hire by May?")["constraints"] == ["by May"]


def test_no_program_can_be_seated_or_resumed_over_http(moothall, server, tmp_path):
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho ran >> {tmp_path}/runs\nexit 1\n")
    program.chmod(0o755)
    moothall.environment["PATH"] = str(program.parent)
    speed = ("--protocol", "speed", "--attempts", "1")
    moothall("ask", QUESTION, "--id", "d", *speed, "--model", "cli:claude", expect=3)
    api = Api(moothall)
    for method, fields in (
        ("Ask", {"topic": QUESTION, "models": ["claude"]}),
        ("Ask", {"topic": QUESTION, "fallback": "CLI:claude"}),
        ("ResumeDebate", {"id": "d"}),
    ):
        assert api.post(method, json=fields).status_code == 403
    assert (tmp_path / "runs").read_text() == "ran\n"


def test_erasing_over_http_leaves_no_byte_while_the_server_runs(api, moothall):
    ask = ("ask", "Sell zebra4711?", "--id", "zebra4711", "--model", "offline")
    moothall(*ask, "--artifacts", "artifacts")
    assert b"zebra" in bytes_in(Path("artifacts"))
    erased = api("RedactMatching", text="ZEBRA", erase=True, reason="private")
    assert erased["swept"]["scrub"] == "done"
    assert b"zebra" not in (bytes_in(moothall.home) + bytes_in(Path.cwd())).lower()
    assert list(Path("artifacts").iterdir()) == []
    assert api("Verify")["ok"]
    api("Rebuild")
    assert b"zebra" not in bytes_in(moothall.home).lower()
    assert "zebra" not in api.stop(signal.SIGINT).lower()


def test_an_erasure_that_was_killed_is_finished_by_the_next_start(api, moothall):
    api("OpenDebate", topic="zebra4711", id="d")
    with database(moothall.home) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        redacting = moothall.start("redact", "d", "--all", "--reason", "private")
        wait_until(lambda: api.post("GetDebate", json={"id": "d"}).status_code == 404)
        redacting.kill()
        redacting.communicate()
    assert b"zebra" in bytes_in(moothall.home)
    moothall("list")
    assert b"zebra" not in bytes_in(moothall.home)
    assert api("Verify")["ok"]
