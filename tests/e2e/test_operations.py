import json
import logging
import resource
import socket
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from moothall.adapters.formats.export import Format
from moothall.adapters.log_handlers import LibraryMessages
from moothall.adapters.store.transaction import SqlSnapshot
from moothall.domain.errors import Unavailable
from support.access import in_process
from support.api import Api
from support.desk import QUESTION, Desk, bytes_in
from support.mcp_client import mcp_over_http
from support.model_server import HANG, error, wait_until


def scrape(http):
    families = text_string_to_metric_families(http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {(s.name.removeprefix("moothall_"), *s.labels.values()): s.value for s in samples}


def test_metrics_count_requests_calls_and_streams(api, server):
    server.script = lambda request: error(401) if request.seat == "skeptic" else None
    debate = api("Ask", topic=QUESTION, id="zebra", models=["openai:zebra"])
    api.http.get("/v1/debates/zebra2/events")
    api.http.request("PURGE", "/zebra")
    with api.watch("/v1/events"):
        found = scrape(api.http)
    assert "zebra" not in str(found)
    requests = {key[1:]: n for key, n in found.items() if key[0] == "http_request_seconds_count"}
    assert requests == {
        ("POST", "/moothall.v1.DebateService/Ask", "200"): 1,
        ("GET", "/v1/debates/{id}/events", "404"): 1,
        ("GET", "/v1/events", "200"): 1,
        ("other", "other", "404"): 1,
    }
    failed = sum(request.seat == "skeptic" for request in server.requests)
    answered = len(server.requests) - failed
    assert found["model_call_seconds_count", "auth", "openai"] == failed > 0
    assert found["model_call_seconds_count", "ok", "openai"] == answered
    assert found["model_tokens_total", "input", "openai"] == 11 * answered
    assert found["model_tokens_total", "output", "openai"] == 7 * answered
    assert (found["log_events",], found["open_streams",]) == (debate["version"], 1)
    assert sys.platform != "linux" or found["process_resident_memory_bytes",] > 0
    wait_until(lambda: scrape(api.http)["open_streams",] == 0)

    server.script = lambda request: HANG
    api("OpenDebate", topic=QUESTION, protocol="council", models=["openai:m"])
    now = scrape(api.http)
    assert [(found[name,], now[name,]) for name in ("runs", "backlog")] == [(0, 1), (0, 1)]


def test_each_request_is_one_line_of_json_without_its_text(api):
    opened = api.post("OpenDebate", {"X-Request-Id": "r-1"}, json={"topic": "zebra", "id": "zebra"})
    read = api.post("GetDebate", {"X-Request-Id": "not sane"}, json={"id": "zebra"})
    refused = api.http.get("/v1/debates/zebra/events?zebra", headers={"Origin": "http://zebra"})
    with socket.create_connection((api.http.base_url.host, api.http.base_url.port)) as raw:
        raw.sendall(b"zebra\r\n\r\n")
        assert b"400" in raw.recv(100)
    logged = api.stop()
    assert "zebra" not in logged
    lines = [json.loads(line) for line in logged.splitlines()]
    assert [x["logger"] for x in lines if x["event"] == "library"] == ["uvicorn.error"]
    assert [x["request_id"] for x in lines if x["event"] == "command"] == ["r-1"]
    by_id = {x["request_id"]: x for x in lines if x["event"] == "request"}
    requests = [by_id[answer.headers["X-Request-Id"]] for answer in (opened, read, refused)]
    stream = read.json()["stream"]
    assert [(x["route"], x["status"], x["actor"], x["debate"]) for x in requests] == [
        ("/moothall.v1.DebateService/OpenDebate", 200, "anonymous", stream),
        ("/moothall.v1.DebateService/GetDebate", 200, "anonymous", stream),
        ("/v1/debates/{id}/events", 403, None, None),
    ]
    assert "not sane" not in by_id


def test_a_crash_is_logged_by_its_type_and_place_alone(desk, monkeypatch, caplog):
    def crash(*_):
        raise ValueError("zebra")

    monkeypatch.setattr(SqlSnapshot, "find", crash)
    monkeypatch.setattr(logging.getLogger("mcp"), "handlers", [LibraryMessages()])
    params = {"name": "get_debate", "arguments": {"thread_id": "d"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    with in_process(desk) as client:
        answers = [
            client.post("/moothall.v1.DebateService/GetDebate", json={"id": "d"}),
            client.post("/mcp", json=call),
        ]
    monkeypatch.undo()
    assert (answers[0].status_code, answers[0].json()["code"]) == (500, "internal")
    ours = [json.loads(r.message) for r in caplog.records if r.name == "moothall"]
    assert [(x["event"], x["error"], x["request_id"]) for x in ours] == [
        ("request_failed", "ValueError", answers[0].headers["X-Request-Id"]),
        ("library", "ValueError", answers[1].headers["X-Request-Id"]),
    ]
    assert "zebra" not in f"{ours}{answers[0].text}{answers[1].text}"


def test_readiness_follows_the_store_and_health_does_not(desk, caplog):
    database = desk.home / "moothall.db"
    with in_process(desk) as client:
        desk.services.store._engine.dispose()  # the next read must open the file again
        database.rename(desk.home / "away")
        database.mkdir()
        answers = [client.get(path) for path in ("/healthz", "/readyz")]
        assert [(a.status_code, a.text) for a in answers] == [(200, "ok"), (503, "unavailable")]
        refused = client.post("/moothall.v1.DebateService/ListDebates")
        assert refused.json()["code"] == "unavailable"
        assert "database file" not in refused.text
        assert "unable to open database file" in caplog.text
        database.rmdir()
        (desk.home / "away").rename(database)
        assert client.get("/readyz").status_code == 200


def test_no_token_comes_back_even_if_the_provider_echoes_it(api, server, home):
    def echo(request):
        said = f"Your header was {request.headers['authorization']}."
        return error(401, said) if request.body["model"] == "failing" else said

    server.script, token = echo, "agent-token-0123456789"
    seen = []
    api.http.event_hooks["response"].append(seen.append)
    for name in ("failing", "talking"):
        agent = {"name": name, "model": f"openai:{name}", "url": server.url, "token": token}
        api("AgentService/AddAgent", {"Idempotency-Key": name}, **agent)
        api.post("AgentService/AddAgent", json=agent | {"timeout": token})
        api("AgentService/PingAgent", name=name)
    api("AgentService/ListAgents")
    models = ["talking", "failing", "openai:talking", "openai:failing"]
    debate = api("Ask", topic=QUESTION, id="d", protocol="round-robin", models=models, rounds=1)
    assert "Your header was" in str(debate["failures"])
    assert "Your header was" in str(debate["transcript"])
    api("GetLog", id="d")
    assert api.http.post("/api/agents/1/ping").status_code == 400
    form = {"topic": QUESTION, "agent_ids": [1, 2], "max_rounds": 1}
    discussion = f"discussions/{api.http.post('/api/discussions', json=form).json()['id']}"
    for path in ("agents", "agents/1", f"{discussion}/stream", discussion):
        api.http.get(f"/api/{path}").raise_for_status()
    for format_ in set(Format) - {Format.SARIF}:
        api("ExportDebate", id="d", format=format_)
    with mcp_over_http(api) as mcp:
        shown = [
            mcp.refusal("ask", question=QUESTION, models=["failing"]),
            api.http.get("/metrics").text,
        ]
    shown += [response.text for response in seen]
    with api.watch("/v1/events") as frames:
        shown += [str(next(frames)) for _ in range(debate["version"] + 2)]
    shown += [api.stop(), bytes_in(home).decode("latin-1")]
    assert {r.headers["authorization"][7:] for r in server.requests} == {token, server.key}
    assert [text[:200] for text in shown if token in text or server.key in text] == []


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_a_full_disk_is_unavailable_loses_nothing_and_passes(moothall, server):
    api = Api(moothall)
    api("OpenDebate", topic="Seeds", id="d", protocol="mediated")
    _, most = resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE)
    room = (moothall.home / "moothall.db-wal").stat().st_size + 300_000
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (room, most))

    def say(number):
        turn = {"id": "d", "seat": "Wind", "content": f"{number} " + "x" * 20_000}
        return api.post("SubmitTurn", {"Idempotency-Key": str(number)}, json=turn)

    def recorded():
        return [int(turn["content"].split()[0]) for turn in api("GetDebate", id="d")["transcript"]]

    answers = [say(number) for number in range(20)]
    acknowledged = [number for number, answer in enumerate(answers) if answer.status_code == 200]
    assert 0 < len(acknowledged) < 20
    refusals = [answer for answer in answers if answer.status_code != 200]
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (0, most))
    refusals += [
        api.post("Ask", json={"topic": QUESTION}),
        api.post("Redact", json={"id": "d", "turn": 0, "reason": "private"}),
        api.post("KeyService/CreateApiKey", json={"name": "ci"}),
        api.post("AuditService/Checkpoint"),
        api.post("AgentService/AddAgent", json={"name": "a", "model": "openai:m", "token": "t"}),
    ]
    assert {(r.status_code, r.json()["code"]) for r in refusals} == {(503, "unavailable")}
    assert [r.text for r in refusals if str(moothall.home) in r.text] == []
    assert recorded() == acknowledged

    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (most, most))
    assert say(19).status_code == 200
    assert recorded() == [*acknowledged, 19]
    api("AuditService/Checkpoint")
    api.stop()
    assert moothall.json("verify")["ok"]
    assert len(moothall.json("show", "d")["transcript"]) == len(acknowledged) + 1


def test_a_database_socket_that_is_gone_is_not_named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    with pytest.raises(Unavailable, match="No such file") as raised:
        Desk(folder, database_url=f"postgresql:///hall?host={folder}")
    assert str(folder) not in str(raised.value)
