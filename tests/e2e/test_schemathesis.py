"""Requests made up from the OpenAPI document, sound and unsound, sent to a real server."""

import os

import requests
import schemathesis
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from support.access import make_keys, pin_providers
from support.api import Api, bearer
from support.model_server import PATIENCE

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "8"))


def tamed(value, url, name=""):
    """Every URL is the test's own model, and no debate runs for long."""
    if "url" in name.lower() and not isinstance(value, bool | None):
        return url
    if isinstance(value, dict):
        return {key: tamed(inner, url, str(key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [tamed(inner, url) for inner in value]
    return 2 if "rounds" in name and isinstance(value, int | float) and 2 < value <= 1e4 else value


def aimed(case, ids):
    """A made-up name finds nothing, so give one that exists."""
    if isinstance(case.body, dict):
        known = {"id": "d", "seat": "Wind", "models": ["a"], "model": "openai:m"}
        known |= {"agent_ids": [1], "moderator_id": None}
        known |= {"name": "a"} if case.path.endswith(("EditAgent", "PingAgent")) else {}
        case.body = {name: known.get(name, value) for name, value in case.body.items()}
    name = next((given for start, given in ids.items() if case.path.startswith(start)), "d")
    case.path_parameters = dict.fromkeys(case.path_parameters or (), name)


def test_no_request_gets_a_5xx(desk, moothall, server, monkeypatch):
    pin_providers(monkeypatch, server)
    key = make_keys(desk)["admin"]
    api = Api(moothall, key=key, PATH="", no_proxy="*", NO_PROXY="*")
    api("AgentService/AddAgent", name="a", model="openai:m", url=server.url)
    api("OpenDebate", topic="Seeds", id="d", protocol="mediated")
    api("SubmitTurn", id="d", seat="Wind", content="Hello.")
    api.http.post("/api/discussions", json={"topic": "Seeds", "agent_ids": [1]}).raise_for_status()
    ids = {path: api.http.get(path).json()[0]["id"] for path in ("/api/agents", "/api/discussions")}
    document = api.http.get("/openapi.json").json()
    session, statuses = requests.Session(), {}
    session.trust_env = False

    def send(case, aim):
        if aim:
            aimed(case, ids)
        case.body = tamed(case.body, server.url)
        request = case.as_transport_kwargs(api.origin, bearer(key))
        assert b"url" not in (raw if isinstance(raw := request.get("data"), bytes) else b"")
        # A stream has no end, so only its start is judged.
        with session.request(**request, stream=True, timeout=PATIENCE, allow_redirects=False) as r:
            assert r.status_code < 500, r.text
        statuses.setdefault(case.operation.label, []).append(r.status_code)

    operations = [
        each.ok() for each in schemathesis.openapi.from_dict(document).get_all_operations()
    ]
    ends_things = ("Close", "Redact", "Remove", "Delete", "DELETE", "stop")
    for operation in sorted(operations, key=lambda o: any(w in o.label for w in ends_things)):
        takes_input = operation.path not in ("/healthz", "/readyz", "/metrics")
        for mode in GenerationMode if takes_input else [GenerationMode.POSITIVE]:
            cases = operation.as_strategy(generation_mode=mode)
            fuzz = given(case=cases, aim=st.booleans())(send)
            seed(6)(settings(max_examples=EXAMPLES)(fuzz))()

    assert len(statuses) == sum(map(len, document["paths"].values()))
    assert sum(200 in seen for seen in statuses.values()) > len(statuses) / 2
    assert api("Verify")["ok"]
    assert '"level": "error"' not in api.stop()
