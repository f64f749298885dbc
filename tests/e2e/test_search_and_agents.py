import re

import httpx2

from support.desk import QUESTION, bytes_in
from support.model_server import PATIENCE, error

TOKEN = "tok-own-0123456789"


def test_search_prints_hits_as_plain_text(moothall, desk):
    desk.ask(f"[bold]\x1b[2J{QUESTION}", models=["offline"], tags=["infra"])
    printed = moothall("search", "nightly", "infra", "--protocol", "council").stdout
    assert r"[bold]\x1b[2JShould we move" in printed
    assert "council (offline)" in printed
    assert moothall.json("search", '"') == {"hits": []}
    assert "must be a date" in moothall("search", "x", "--since", "May", expect=2).stderr


def test_agents_are_managed_from_the_command_line(moothall, server):
    add = ("agents", "add", "--model", "openai:m")
    said = moothall(*add, "ada", "--token-stdin", stdin=f"{TOKEN}\n").stdout
    assert said == f"Added ada: openai:m at {server.url}, token saved.\n"
    assert moothall.json(*add, "bo", "--token-env", "MINE", MINE=TOKEN)["has_token"]
    assert TOKEN not in moothall(*add, "cy", "--token-env", TOKEN, expect=2).stderr

    server.script = lambda request: error(404, "no such model")
    assert "no such model" in moothall("agents", "ping", "ada", expect=3).stderr
    assert "another origin" in moothall("agents", "edit", "ada", "--model", "offline").stderr
    moothall("agents", "remove", "bo")
    assert [agent["name"] for agent in moothall.json("agents", "list")["agents"]] == ["ada"]
    assert TOKEN.encode() not in bytes_in(moothall.home)


def test_both_are_served(moothall, desk, server):
    desk.ask(models=["offline"])
    server.script = lambda request: "ready"
    origin = re.search(r"http://[\d.:]+", moothall.start("serve", "--port", "0").stderr.readline())

    def call(method, status=200, **fields):
        url = f"{origin[0]}/moothall.v1.{method}"
        response = httpx2.post(url, json=fields, timeout=PATIENCE, trust_env=False)
        assert (response.status_code, TOKEN in response.text) == (status, False), response.text
        return response.json()

    assert call("DebateService/Search", query="queues", since="2020-01-01")["hits"][0]["id"] == "d"
    call("AgentService/AddAgent", name="ada", model="openai:m", token=TOKEN)
    call("AgentService/AddAgent", 409, name="ADA", model="openai:m")
    call("AgentService/EditAgent", 400, name="ada", token=f"{TOKEN}é")
    assert call("AgentService/EditAgent", name="ada", timeout=30)["has_token"]
    assert call("AgentService/PingAgent", name="ada")["ok"]
    call("AgentService/RemoveAgent", name="ada", expected_version=2)
    assert call("AgentService/ListAgents") == {"agents": []}
