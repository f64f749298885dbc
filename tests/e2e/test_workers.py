import asyncio
import json
import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from moothall.adapters.bootstrap import open_application
from moothall.adapters.settings import load_settings
from moothall.adapters.store.postgres.queue import JobQueue
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Ask
from moothall.application.messages.queries import ListDebates
from moothall.domain.errors import Unavailable
from support.api import Api, Service, bearer
from support.desk import ACTOR, QUESTION
from support.model_server import HANG, PATIENCE, error, wait_until
from support.postgres import PASSWORD, connect

COUNCIL = {"topic": QUESTION, "protocol": "council", "models": ["openai:m"]}


@pytest.fixture
def url(moothall, postgres, server):
    moothall.environment["MOOTHALL_DATABASE_URL"] = url = postgres.new_database()
    return url


def jobs(url):
    with connect(url) as database:
        return [row for (row,) in database.execute("SELECT status FROM procrastinate_jobs")]


def test_fifty_debates_outlast_a_killed_worker_and_a_database_crash(moothall, own_postgres, server):
    moothall.environment["MOOTHALL_DATABASE_URL"] = url = own_postgres.new_database()
    moothall.environment["MOOTHALL_CONCURRENCY"] = "20"
    server.script = lambda request: time.sleep(0.3)
    with ThreadPoolExecutor() as pool:  # at once, so that they also race to make the schema
        workers = [pool.submit(Service, moothall, "worker", "--runs", "15") for _ in range(2)]
        servers = list(pool.map(Api, [moothall] * 2))
        doomed, survivor = (worker.result() for worker in workers)
    for number in range(50):
        servers[number % 2]("OpenDebate", id=f"d{number}", **COUNCIL)

    def decided():
        answer = servers[0].post("ListDebates", json={"status": "decided"})
        return len(answer.json().get("debates", ()))

    wait_until(lambda: len(server.requests) > 100)
    doomed.stop(signal.SIGKILL)
    wait_until(lambda: len(server.requests) > 250)
    assert decided() < 50
    own_postgres.stop(immediate=True)
    lost = servers[1].post("OpenDebate", json={"id": "lost", **COUNCIL})
    assert (lost.status_code, lost.json()["code"]) == (503, "unavailable")
    own_postgres.start()
    for reached in (10, 30, 50):
        wait_until(lambda reached=reached: time.sleep(0.3) or decided() >= reached)

    runs = []
    for number in range(50):
        debate = servers[1]("GetDebate", id=f"d{number}")
        assert set(Counter((t["phase"], t["seat"]) for t in debate["transcript"]).values()) == {1}
        assert (debate["turn_count"], debate["decision"]["tally"]["support"]) == (11, 5)
        assert servers[0]("Replay", id=f"d{number}")["ok"]
        events = servers[0]("GetLog", id=f"d{number}")["events"]
        runs.append(sum(event["type"] == "run.started" for event in events))
    assert max(runs) > 1
    assert moothall.json("verify")["debates"] == 50
    wait_until(lambda: jobs(url) == [])
    logged = "".join(service.stop() for service in (survivor, *servers))
    assert "run_requeued" in logged
    assert PASSWORD not in logged


def test_a_debate_waits_for_a_worker_and_the_queue_has_a_limit(moothall, url, server):
    api = Api(moothall, MOOTHALL_QUEUE_LIMIT="1")
    server.script = lambda request: error(401)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(api, "Ask", id="d", **COUNCIL)
        wait_until(lambda: jobs(url) == ["todo"])
        assert api.post("OpenDebate", json=COUNCIL).status_code == 429
        assert server.requests == []
        worker = Service(moothall, "worker")
        assert asked.result()["status"] == "paused"
    wait_until(lambda: jobs(url) == [])

    server.script = lambda request: None
    assert api("ResumeDebate", id="d")["status"] == "decided"
    wait_until(lambda: jobs(url) == [])
    assert api("ForkDebate", id="d", at=4)["status"] == "decided"
    wait_until(lambda: jobs(url) == [])

    server.script, before = lambda request: HANG, len(server.requests)
    api("OpenDebate", id="stopped", **COUNCIL)
    wait_until(lambda: len(server.requests) == before + 5)
    version = api("ForceClose", id="stopped", reason="enough")["version"]
    assert all(request.hung_up.wait(PATIENCE) for request in server.requests[before:])
    worker.stop()
    afterwards = api("GetLog", id="stopped")["events"][version:]
    assert [event["type"] for event in afterwards] == ["calls.abandoned"]
    assert api("Replay", id="d")["ok"]
    assert {event["actor"]["name"] for event in api("GetLog", id="d")["events"]} == {"anonymous"}


def test_a_drained_workers_debate_goes_back_to_the_queue(moothall, url, server):
    api, worker = Api(moothall), Service(moothall, "worker", MOOTHALL_DRAIN_SECONDS="0")
    server.script = lambda request: HANG
    api("OpenDebate", id="d", **COUNCIL)
    wait_until(lambda: len(server.requests) == 5)
    assert api.post("ResumeDebate", json={"id": "d"}).status_code == 409
    worker.stop()
    assert (jobs(url), api("GetDebate", id="d")["status"]) == (["todo"], "active")

    server.script = lambda request: None
    Service(moothall, "worker")
    assert wait_until(lambda: api("GetDebate", id="d")["decision"])["absent"] == []


def test_a_debate_and_its_job_are_stored_together_or_not_at_all(moothall, url, home):
    Api(moothall).stop()
    settings = load_settings(home=home, database_url=url)
    with connect(url) as database, open_application(settings, queue=JobQueue()) as application:
        client = application.client(Caller(ACTOR))
        database.execute("ALTER TABLE procrastinate_jobs ADD CHECK (false)")
        with pytest.raises(Unavailable):
            asyncio.run(client.execute(Ask(topic=QUESTION)))
        assert client.query(ListDebates()).debates == []


def test_a_worker_on_sqlite_says_what_it_needs(moothall):
    assert "MOOTHALL_DATABASE_URL" in moothall("worker", expect=2).stderr


def test_a_worker_serves_its_metrics_to_a_store_wide_key_at_any_address(moothall, url):
    key = re.search(r"mh_\S+", moothall("api-keys", "create", "scraper").stdout)[0]
    worker, api = Service(moothall, "worker", "--metrics-port", "0"), Api(moothall, key=key)
    assert api("Ask", **COUNCIL)["status"] == "decided"
    with httpx2.Client(base_url=json.loads(worker.greeting)["address"], trust_env=False) as own:
        assert [own.get(path).status_code for path in ("/readyz", "/metrics")] == [200, 401]
        assert (
            'seconds_count{outcome="ok",provider="openai"}'
            in own.get("/metrics", headers=bearer(key)).text
        )
        assert (
            own.post("/moothall.v1.DebateService/ListDebates", headers=bearer(key)).status_code
            == 404
        )
        for http in (own, api.http):
            for host, status in (
                ("10.1.2.3:9100", 200),
                ("[fd00::5]:80", 200),
                ("evil.example", 403),
            ):
                assert (
                    http.get("/metrics", headers=bearer(key) | {"Host": host}).status_code == status
                )
    assert api.post("ListDebates", {"Host": "10.1.2.3"}, json={}).status_code == 403
    worker.stop()
    api.stop()
