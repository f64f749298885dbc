import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice

import pytest

from support.api import Api, bearer
from support.court import TOKEN, Court
from support.desk import bytes_in
from support.model_server import HANG, PATIENCE, ModelServer, error, wait_until


@pytest.fixture
def court(api, server):
    yield Court(api, server)
    assert api("Verify")["ok"]
    for debate in api("ListDebates")["debates"]:
        assert api("Replay", id=debate["stream"])["ok"]
    logged = api.stop()
    assert TOKEN not in logged
    assert "Tabs" not in logged


def column(logs, name):
    return [log[name] for log in logs]


def failing(*models):
    return lambda request: error(500, "down") if request.body["model"] in models else None


def test_agents_are_kept_and_their_tokens_never_come_back(court, server, home):
    assert court("GET", "agents") == []
    form = court.form("Ada", provider_type="openai", api_token=TOKEN, timeout_seconds="45", id="")
    ada = court("POST", "agents", 201, **form)
    assert ada == {
        **court.form("Ada", id=1, provider_type="openai", has_token=True, timeout_seconds=45),
        "created_at": ada["created_at"],
        "updated_at": ada["created_at"],
    }
    assert datetime.fromisoformat(ada["created_at"]).tzinfo
    assert court("GET", "agents/1") == ada
    assert "already exists" in court("POST", "agents", 409, **form)

    renamed = court("PUT", "agents/1", **ada | {"name": "Eve"})
    assert renamed == ada | {"name": "Eve", "updated_at": renamed["updated_at"]}
    copies = [court("POST", "agents/1/duplicate", 201)["name"] for _ in range(2)]
    assert copies == ["Eve - Copy", "Eve - Copy 2"]
    court("PUT", "agents/2", 409, **renamed)
    assert column(court("GET", "agents"), "id") == [3, 2, 1]

    server.script = lambda request: "ready"
    assert court("POST", "agents/3/ping") == {"status": "ok"}
    assert server.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"
    server.script = lambda request: error(400, "no such model")
    assert "no such model" in court("POST", "agents/3/ping", 400)
    assert len(server.requests) == 2

    with ModelServer() as elsewhere:
        assert not court("PUT", "agents/1", **renamed | {"provider_url": elsewhere.url})[
            "has_token"
        ]
    assert not court("PUT", "agents/2", **court.form("Bo", api_token=""))["has_token"]
    assert court("DELETE", "agents/3", 204) is None
    court("GET", "agents/3", 404)
    assert court.agent("New") == 4
    assert TOKEN.encode() not in bytes_in(home)


def test_each_provider_type_is_called_at_its_own_endpoint(court, server):
    server.script = lambda request: "ready"
    cases = [
        ("anthropic", "/v1", "anthropic", "/v1/messages"),
        ("google", "/v1beta", "google", "/v1beta/models/m:generateContent"),
        ("", "/ollama", "ollama", "/ollama/api/chat"),
        ("other", "/v1/chat/completions", "custom", "/v1/chat/completions"),
    ]
    for given, path, shown, called in cases:
        url = server.origin + path
        fields = {"provider_url": url, "model_name": "m", "api_token": TOKEN}
        agent = court("GET", f"agents/{court.agent(shown, provider_type=given, **fields)}")
        assert (agent["provider_type"], agent["provider_url"]) == (shown, url)
        court("POST", f"agents/{agent['id']}/ping")
        assert server.requests[-1].path == called


def test_callers_mistakes_are_named_and_change_nothing(court, api):
    court.agent("Ada")
    for bad in (
        {"name": ""},
        {"provider_url": None},
        {"provider_url": "ftp://x"},
        {"model_name": " "},
        {"api_token": "a\nb"},
        *({"timeout_seconds": each} for each in (0, 301, 1.5, "soon", "nan", True)),
    ):
        court("POST", "agents", 400, **court.form("Bo") | bad)
        court("PUT", "agents/1", 400, **court.form("Bo") | bad)
    for bad in (
        {"topic": ""},
        *({"agent_ids": each} for each in (None, [], [9], ["1"], [1] * 32, [10**30])),
        {"moderator_id": 9},
        {"max_rounds": 11},
        {"max_char_limit": 99},
        {"max_char_limit": 5001},
    ):
        assert next(iter(bad)) in court(
            "POST", "discussions", 400, **{"topic": "Tabs?", "agent_ids": [1]} | bad
        )
    routes = [
        (method.upper(), path.removeprefix("/api/").replace("{agentId}", "1"))
        for path, methods in api.http.get("/openapi.json").json()["paths"].items()
        for method in methods
        if path.startswith("/api/") and "{id}" in path
    ]
    assert len(routes) == 10
    for method, path in routes:
        body = court.form("Bo") if method == "PUT" else {}
        for number, status in (("9", 404), ("-1", 404), ("9" * 19, 404), ("x", 400), ("1.0", 400)):
            court(method, path.format(id=number), status, **body)
    court("GET", "nothing", 404)
    court("PATCH", "agents", 405)
    for content, media in ((b"{", "application/json"), (b"[]", "application/json"), (b"a", "a/b")):
        response = api.http.post("/api/agents", content=content, headers={"Content-Type": media})
        assert (response.status_code, list(response.json())) == (400, ["error"])
    assert column(court("GET", "agents"), "name") == ["Ada"]
    assert court("GET", "discussions") == []


def test_the_guards_refusals_keep_their_status_and_headers(court, api):
    foreign = api.http.get("/api/agents", headers={"Origin": "https://evil.example"})
    assert (foreign.status_code, list(foreign.json())) == (403, ["error"])
    admin = api("KeyService/CreateApiKey", name="root", scope="admin")["key"]
    assert api.http.get("/api/agents").headers["WWW-Authenticate"] == "Bearer"
    court("GET", "agents", 401)
    api.http.headers.update(bearer(admin))
    writer = api("KeyService/CreateApiKey", name="writer", scope="write")["key"]
    court.agent("Ada")
    api.http.headers.update(bearer(writer))
    court.run([1])
    assert "moderate" in court("POST", "discussions/1/stop", 403)
    assert "moderate" in court("DELETE", "discussions/1", 403)
    assert "admin" in court("POST", "agents/1/ping", 403)


def test_debaters_speak_in_order_and_a_summary_is_no_log(court, server):
    a, b, c = map(court.agent, "ABC")
    started = court.start([c, a, b], max_rounds=0, max_char_limit=-1, language="")
    assert started | {"debate_id": "", "created_at": "", "updated_at": ""} == {
        "id": 1,
        "topic": "Tabs or spaces?",
        "final_summary": "",
        "status": "running",
        "stopped": False,
        "error": None,
        "agent_ids": [c, a, b],
        "moderator_id": None,
        "max_rounds": 3,
        "language": "English",
        "max_char_limit": 1000,
        "debate_id": "",
        "created_at": "",
        "updated_at": "",
    }
    discussion, logs = court.ended(1)
    assert (discussion["status"], discussion["final_summary"]) == ("completed", "Words of ebircs.")
    assert server.requests[-1].user.count("Words of") == 9
    assert column(logs, "agent_id") == [c, a, b] * 3
    assert column(logs, "id") == list(range(1, 10))
    assert (logs[0]["content"], logs[0]["status"]) == ("Words of C.", "success")

    server.script = lambda request: error(500) if request.seat == "scribe" else None
    discussion, logs = court.run([a], max_rounds=1)
    assert (discussion["status"], column(logs, "id")) == ("completed", [10])
    assert "A: Words of A." in discussion["final_summary"]
    assert column(court("GET", "discussions"), "id") == [2, 1]


def test_a_moderator_hears_and_is_heard_within_the_limit(court, server):
    a, b = map(court.agent, "AB")
    server.script = lambda request: f"{request.seat}{len(server.requests)}:" + "語" * 300
    discussion, logs = court.run(
        [a, b], moderator_id=a, max_rounds=2, max_char_limit=100, language="Japanese"
    )
    a_round = ["A", "Interim Moderation", "B", "Round Summary"]
    assert [
        log["content"].partition("]\n")[0].removeprefix("[Moderator - ")
        if log["is_moderator"]
        else log["agent_name"]
        for log in logs
    ] == ["Opening Remarks", *a_round * 2, "Closing Remarks"]
    assert {log["agent_id"] for log in logs if log["is_moderator"]} == {a}
    assert {len(log["content"]) for log in logs} == {100}
    assert discussion["final_summary"].startswith("moderator10:語")
    assert "moderator1:" in server.requests[1].user
    assert "Japanese" in server.requests[1].user
    assert all(f"{n}:語" in server.requests[-1].user for n in range(1, 10))


def test_any_name_can_debate_and_history_keeps_it(court, api):
    names = ["Llama3:8b", "moderator", "Scribe", "human", "offline", "a=b, 5%3A", "<b>ß</b>"]
    ids = [court.agent(name) for name in names]
    assert column(court("GET", "agents"), "name") == names[::-1]
    assert court("POST", "agents/4/duplicate", 201)["name"] == "human - Copy"
    discussion, logs = court.run([*ids, 1], max_rounds=1)
    assert discussion["agent_ids"] == column(logs, "agent_id") == [*ids, 1]
    assert column(logs, "agent_name") == [*names, "Llama3:8b"]
    court("PUT", "agents/1", **court.form("Other"))
    court("DELETE", "agents/2", 204)
    assert court.ended(1) == (discussion, logs)

    api("Redact", id=discussion["debate_id"], turn=0, reason="private")
    assert court.ended(1)[1] == [logs[0] | {"content": "[erased]"}, *logs[1:]]


def test_what_other_interfaces_make_appears_too(court, api, moothall):
    moothall("agents", "add", "rules", "--model", "offline", "--timeout", "900")
    moothall("agents", "duplicate", "rules", "twin")
    fetched = court("GET", "agents/1")
    assert court("PUT", "agents/1", **fetched) | {"updated_at": ""} == fetched | {"updated_at": ""}
    assert api("AgentService/ListAgents")["agents"][0]["model"] == "offline"
    api("Ask", topic="Not one?", protocol="round-robin", models=["offline"])
    api("Ask", topic="One?", protocol="round-robin", models=["rules", "twin"])
    (discussion,) = court("GET", "discussions")
    assert (discussion["id"], discussion["topic"], discussion["agent_ids"]) == (1, "One?", [1, 2])


def test_a_failure_is_logged_once_and_the_next_speaker_goes_on(court, server):
    slow, broken, sound = court.agent("slow", timeout_seconds=1), *map(court.agent, "XB")
    server.script = lambda r: HANG if r.body["model"] == "slow" else failing("X")(r)
    discussion, logs = court.run([slow, broken, sound], moderator_id=broken, max_rounds=1)
    assert discussion["status"] == "completed"
    assert column(logs, "status") == ["error", "timeout", *["error"] * 3, "success", *["error"] * 2]
    assert logs[0]["content"].startswith("Moderator Error: ")
    assert logs[1]["content"] == "Error: No reply came within the timeout of 1 s."
    assert len(server.requests) == len(logs)


def test_a_failed_discussion_says_why_and_goes_on_after_a_retry(court, server):
    a, b, outsider = map(court.agent, "ABC")
    server.script = failing("A", "B")
    discussion, _ = court.run([a, b], max_rounds=2)
    assert discussion["status"] == "failed"
    assert "down" in discussion["error"]
    assert court.frames(1)[-1].data == discussion
    court("POST", "discussions/1/stop", 400)
    court("POST", f"discussions/1/retry/{outsider}", 409)
    court("POST", "discussions/1/retry/9", 404)

    assert court("POST", f"discussions/1/retry/{a}") == {"status": "retry initiated"}
    found = court("GET", "discussions/1")
    assert found["discussion"]["status"] == "failed"
    assert found["logs"][2]["content"].startswith("Retry failed: ")

    court("PUT", f"agents/{a}", **court.form("A", model_name="mended"))
    court("POST", f"discussions/1/retry/{a}")
    discussion, logs = court.ended(1)
    assert (discussion["status"], discussion["error"]) == ("completed", None)
    assert column(logs, "status") == [*["error"] * 3, "success", "success", "error"]
    assert "closed" in court("POST", f"discussions/1/retry/{b}", 409)


def test_a_retry_waits_its_turn_and_reaches_the_stream_and_later_speakers(court, api, server):
    a, b = map(court.agent, "AB")
    released = threading.Event()

    def script(request):
        number = len(server.requests)
        released.wait(PATIENCE if number == 2 else 0)
        return {1: error(500), 3: "Second try.", 4: HANG}.get(number)

    server.script = script
    debate = court.start([a, b])["debate_id"]
    wait_until(lambda: len(server.requests) == 2)
    court("POST", f"discussions/1/retry/{b}", 409)
    with ThreadPoolExecutor() as pool, court.watch(1) as frames:
        retry = pool.submit(court, "POST", f"discussions/1/retry/{a}")
        wait_until(lambda: api("GetLog", id=debate)["events"][-1]["type"] == "retry.requested")
        assert not retry.done()
        released.set()
        retry.result()
        logs = court("GET", "discussions/1")["logs"]
        assert column(logs, "content")[1:] == ["Words of B.", "Second try."]
        assert [frame.data["log"] for frame in islice(frames, 1, 4)] == logs
    wait_until(lambda: len(server.requests) == 4)
    assert server.requests[2].user == server.requests[0].user
    assert "Second try." in server.requests[3].user


def test_stop_cancels_the_call_and_tells_watchers(court, server):
    server.script = lambda request: HANG if len(server.requests) == 2 else None
    court.start([court.agent("ada")])
    with court.watch(1) as frames:
        assert next(frames) == (None, "status", {"message": "Streaming started"})
        assert next(frames).data["agent"] == {"name": "ada", "initial": "A"}
        wait_until(lambda: len(server.requests) == 2)
        assert court("POST", "discussions/1/stop") == {"status": "stopped"}
        (last,) = frames
    assert server.requests[1].hung_up.wait(PATIENCE)
    discussion, logs = court.ended(1)
    # The cancelled call is recorded after the watchers are told.
    assert last.data.pop("updated_at") <= discussion.pop("updated_at")
    assert (last.event, last.data) == ("discussion", discussion)
    assert (discussion["status"], discussion["stopped"], len(logs)) == ("completed", True, 1)
    assert "not running" in court("POST", "discussions/1/stop", 400)


def test_a_discussion_goes_on_after_a_crash_and_repeats_no_turn(api, moothall, server):
    court = Court(api, server)
    server.script = lambda request: HANG if len(server.requests) == 2 else None
    court.start([court.agent("A"), court.agent("B")], max_rounds=2)
    wait_until(lambda: len(server.requests) == 2)
    api.stop(signal.SIGKILL)
    discussion, logs = Court(Api(moothall), server).ended(1)
    assert (discussion["status"], column(logs, "agent_name")) == ("completed", [*"ABAB"])
    assert [request.seat for request in server.requests] == [*"ABBAB", "scribe"]


def test_a_watcher_gets_history_and_resumes_where_it_left_off(court, api):
    ada = court.agent("Ada")
    court.run([ada], max_rounds=1)
    _, logs = court.run([ada] * 3, moderator_id=ada, max_rounds=10)
    frames = court.frames(2)
    assert [frame.event for frame in frames] == ["status", *["log"] * 62, "discussion"]
    assert [(int(f.id), f.data["log"]) for f in frames[1:-1]] == [(log["id"], log) for log in logs]
    assert court.frames(2, {"Last-Event-ID": frames[7].id}) == [frames[0], *frames[8:]]
    assert court.frames(2, {"Last-Event-ID": frames[-2].id}) == [frames[0], frames[-1]]
    path = "/api/discussions/2/stream"
    assert api.http.get(path).headers["Cache-Control"] == "no-cache"
    for foreign in ("1", "999", "-1", "x"):
        assert api.http.get(path, headers={"Last-Event-ID": foreign}).status_code == 400


def test_deleting_stops_erases_and_hides_and_ids_survive_a_rebuild(court, api, server, home):
    gone, ada = court.agent("Gone"), court.agent("Ada")
    court("DELETE", f"agents/{gone}", 204)
    server.script = lambda request: HANG if len(server.requests) == 2 else "Said zebra4711."
    debate = court.start([ada], topic="Sell zebra4711?")["debate_id"]
    wait_until(lambda: len(server.requests) == 2)
    with court.watch(1) as frames:
        court("DELETE", "discussions/1", 204)
        assert list(frames)[-1].data["stopped"]
    assert server.requests[1].hung_up.wait(PATIENCE)
    assert b"zebra" not in bytes_in(home)
    court("DELETE", "discussions/1", 404)
    assert api("Replay", id=debate)["ok"]

    server.script = lambda request: None
    before = court.run([ada], max_rounds=2)
    assert column(before[1], "id") == [2, 3]
    api("Rebuild")
    assert court.ended(2) == before
    assert court("GET", "discussions") == [before[0]]
    assert column(court("GET", "agents"), "id") == [2]
    court("GET", "discussions/1", 404)
