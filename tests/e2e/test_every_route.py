"""These walk the app's own routing table, so a new route fails here until it is given a scope."""

import json
from functools import partial

import pytest

from moothall.adapters.http.rpc import contract
from moothall.adapters.http.rpc.streams import STREAMS
from moothall.application.projections.catch_up import catch_up
from moothall.application.services import PROJECTIONS
from support.access import SCOPES, filled, in_process, make_keys, pin_providers, routes_of
from support.api import bearer
from support.desk import dump
from support.rpc import PROTOCOLS, call


def methods(service, names):
    return [("POST", f"/moothall.v1.{service}Service/{name}") for name in names.split()]


OPEN = [("GET", "/healthz"), ("GET", "/readyz")]
NEEDED = {
    "read": [
        *methods("Debate", "ListDebates GetDebate GetLog ExportDebate ListProtocols ReadMessage"),
        *methods("Debate", "Search Verify Replay GetDebateAt GetPrompt DiffDebates"),
        *methods("Report", "ReportDecisions ReportInterventions ReportUsage ReportAgreement"),
        *methods("Report", "ReportUsageBy ReportTrackRecord"),
        *methods("Report", "ListEvaluations GetEvaluation CompareEvaluations"),
        *methods("Audit", "Checkpoint GetVerifierKey VerifyCheckpoint ExportBundle VerifyBundle"),
        *methods("Agent", "ListAgents"),
        *methods("Workspace", "ListWorkspaces ListHolds"),
        *(("GET", f"/api/agents{rest}") for rest in ("", "/{id}")),
        *(("GET", f"/api/discussions{rest}") for rest in ("", "/{id}", "/{id}/stream")),
        ("GET", "/v1/events"),
        ("GET", "/v1/debates/{id}/events"),
        ("GET", "/metrics"),
        ("GET", "/openapi.json"),
        ("HEAD", "/openapi.json"),
        ("POST", "/mcp"),  # each tool has its own: see test_mcp_over_http.py
    ],
    "write": [
        *methods(
            "Debate", "Ask EstimateDebate ResumeDebate OpenDebate SubmitTurn RetryTurn Interject"
        ),
        *methods("Debate", "PickSpeaker CloseDebate ForkDebate RecordHindsight GiveSeat SignOff"),
        ("POST", "/api/discussions"),
        ("POST", "/api/discussions/{id}/retry/{agentId}"),
    ],
    "moderate": [
        *methods("Debate", "ForceClose Redact RedactMatching DeleteDebate PlaceHold"),
        *methods("Workspace", "RunRetention"),
        ("POST", "/api/discussions/{id}/stop"),
        ("DELETE", "/api/discussions/{id}"),
    ],
    "admin": [
        *methods("Debate", "Rebuild ReleaseHold"),
        *methods("Workspace", "CreateWorkspace GrantAccess RevokeAccess SetPolicy"),
        *methods("Person", "ListPeople EndSessions ExportPerson ErasePerson"),
        *methods("Agent", "AddAgent EditAgent RemoveAgent PingAgent DuplicateAgent"),
        *(("POST", f"/api/agents{rest}") for rest in ("", "/{id}/ping", "/{id}/duplicate")),
        *((method, "/api/agents/{id}") for method in ("PUT", "DELETE")),
        *methods(
            "Webhook", "AddWebhook ListWebhooks RemoveWebhook ListDeliveries ResendDeliveries"
        ),
        *methods("Key", "CreateApiKey ListApiKeys RevokeApiKey"),
    ],
}
BEFORE_SIGNING_IN = [
    *((method, "/sign-in") for method in ("GET", "POST")),
    *(("GET", f"/sign-in/{step}") for step in ("company", "callback")),
    ("POST", "/sign-out"),
    ("GET", "/static/{name}"),
]
AUDIT_PAGES = ("", "/verify", "/prompts/{index}", "/compare", "/download", "/download/{kind}")
AUDIT_PAGES += ("/events/{seq}/prompt",)
AGENT_FORMS = ("new", "{stream}/edit", "{stream}/delete")
PAGES_NEED = {
    "read": [
        *(("GET", path) for path in ("/", "/search", "/discussions", "/discussions/{number}")),
        *(("GET", f"/debates/{{debate_id}}{rest}") for rest in ("", "/live")),
        *(("GET", f"/debates/{{debate_id}}/audit{rest}") for rest in AUDIT_PAGES),
        *(("GET", path) for path in ("/agents", "/reports", "/reports/csv", "/verify")),
        *(("GET", path) for path in ("/workspaces", "/workspaces/settings", "/holds")),
        *(("GET", f"/evaluations{rest}") for rest in ("", "/compare", "/{name}", "/{name}/csv")),
    ],
    "write": [
        *((method, "/new") for method in ("GET", "POST")),
        *((method, "/debates/{debate_id}/audit/fork") for method in ("GET", "POST")),
        *(
            ("POST", f"/debates/{{debate_id}}/{action}")
            for action in ("turn", "interject", "pick", "close", "resume", "retry")
        ),
        *(("POST", f"/debates/{{debate_id}}/{action}") for action in ("seat", "sign-off")),
        ("POST", "/debates/{debate_id}/hindsight"),
    ],
    "moderate": [
        *(
            (method, f"/debates/{{debate_id}}/{action}")
            for action in ("stop", "delete", "redact", "hold")
            for method in ("GET", "POST")
        ),
        *((method, "/retention") for method in ("GET", "POST")),
    ],
    "admin": [
        *((method, f"/agents/{rest}") for rest in AGENT_FORMS for method in ("GET", "POST")),
        *(("POST", f"/agents/{{stream}}/{rest}") for rest in ("duplicate", "test")),
        *((method, "/debates/{debate_id}/release") for method in ("GET", "POST")),
        *(("POST", f"/workspaces{rest}") for rest in ("", "/grant", "/revoke", "/policy")),
        *(("POST", f"/people/{rest}") for rest in ("sign-out", "export", "erase")),
        ("GET", "/people"),
    ],
}
PAGES = {route: scope for scope, routes in PAGES_NEED.items() for route in routes}
SCOPE_OF = {route: scope for scope, routes in NEEDED.items() for route in routes} | PAGES
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


@pytest.fixture
def server(server, monkeypatch):
    pin_providers(monkeypatch, server)
    return server


@pytest.fixture
def client(desk):
    with in_process(desk) as client:
        yield client


def send(client, route, headers, content=b"[]"):
    """The body and the query are wrong for any route, so one that is let in does nothing."""
    method, template = route
    url = f"{filled(template)}?after=-1"
    kind = FORM if route in (*PAGES, *BEFORE_SIGNING_IN) else JSON
    return client.request(
        method, url, headers=kind | headers, content=content, follow_redirects=False
    )


def caught_up_dump(desk):
    """A query that is let in brings its projection up to date, and so would change the rows."""
    catch_up(desk.services.store, *PROJECTIONS)
    return dump(desk.home)


def test_the_table_names_every_route_and_the_schema_agrees(client):
    assert sorted(routes_of(client.app)) == sorted([*OPEN, *BEFORE_SIGNING_IN, *SCOPE_OF])
    schema = client.app.openapi()
    assert not {path for _, path in (*PAGES, *BEFORE_SIGNING_IN)} & set(schema["paths"])
    assert schema["components"]["securitySchemes"]["ApiKey"]["scheme"] == "bearer"
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            scope = SCOPE_OF.get((method.upper(), path))
            assert operation.get("x-scope") == scope, path
            assert operation.get("security") == (scope and [{"ApiKey": []}]), path


def test_every_route_needs_a_key_with_its_scope_and_our_host_and_origin(desk, client):
    keys = make_keys(desk)
    before = caught_up_dump(desk)
    for route in set(routes_of(client.app)) - {*OPEN, *BEFORE_SIGNING_IN}:
        for stranger in ({}, bearer("mh_guess"), {"Authorization": f"Basic {keys['admin']}"}):
            refused = send(client, route, stranger)
            assert refused.status_code == 401, route
            assert refused.headers["WWW-Authenticate"] == "Bearer"
        for scope, key in keys.items():
            status = send(client, route, bearer(key)).status_code
            enough = SCOPES.index(scope) >= SCOPES.index(SCOPE_OF[route])
            assert status in ((200, 400, 404) if enough else (403,)), (route, scope)
    for route in set(routes_of(client.app)) - set(OPEN):
        for foreign in ({"Host": "evil.example"}, {"Origin": "https://evil.example"}):
            assert send(client, route, bearer(keys["admin"]) | foreign).status_code == 403, route
    assert dump(desk.home) == before
    assert [send(client, route, {}).text for route in OPEN] == ["ok", "ok"]
    assert client.get("/healthz/../metrics").status_code == 401


def test_a_session_opens_only_pages_and_posts_only_from_our_own(desk, client):
    ours = {"Origin": "http://127.0.0.1"}
    client.post("/sign-in", data={"key": make_keys(desk)["admin"]}, headers=ours)
    before = caught_up_dump(desk)
    for route in set(routes_of(client.app)) - set(OPEN):
        is_page = route in (*PAGES, *BEFORE_SIGNING_IN)
        if is_page and route[0] == "POST":
            for unproven in ({}, {"Origin": "null"}, ours | {"Sec-Fetch-Site": "same-site"}):
                assert send(client, route, unproven).status_code == 403, route
        if route not in BEFORE_SIGNING_IN:
            answer = send(client, route, ours)
            assert answer.status_code in ((200, 400, 404) if is_page else (401,)), route
            if is_page:
                assert "default-src 'none'" in answer.headers["Content-Security-Policy"], route
                assert answer.headers["Cache-Control"] == "no-store", route
    assert dump(desk.home) == before


def test_every_route_refuses_a_body_that_is_too_big_deep_or_wide(desk, client):
    before = caught_up_dump(desk)
    deep = [b"[" * n + b"]" * n for n in (150, 900, 19_000, 500_000)]
    deep += [b'{"id":' * n + b"1" + b"}" * n for n in (150, 900, 200_000)]
    wide = json.dumps({"topic": 'a"b\\', "tags": [0] * 20_000})
    for route in set(routes_of(client.app)) - set(OPEN):
        takes_context = route[1].endswith(("/Ask", "/OpenDebate", "/EstimateDebate", "/mcp"))
        limit = 32_000_000 if takes_context or route[1] == "/new" else 2_000_000
        refused = send(client, route, {}, b" " * (limit + 1))
        assert refused.status_code == 400, route
        assert route[0] == "HEAD" or f" {limit:,} bytes" in refused.text
        if route in (*PAGES, *BEFORE_SIGNING_IN):
            assert "1,000 fields" in send(client, route, {}, b"a=1&" * 1000).text, route
            assert "Content-Type" in send(client, route, JSON).text, route
        elif route[0] in ("POST", "PUT"):
            for body in deep:
                assert send(client, route, {}, body).status_code in (400, 404), route
            assert "20,000 JSON values" in send(client, route, {}, wide).text, route
            assert "UTF-8" in send(client, route, {}, wide.encode("utf-16")).text, route
    assert dump(desk.home) == before


def test_the_limit_on_values_counts_no_text_and_leaves_room_for_other_limits(client):
    debates = "/moothall.v1.DebateService"
    opening = {"topic": "Seeds", "id": "d", "context": ['\\",[{' * 20_000]}
    assert client.post(f"{debates}/OpenDebate", json=opening).status_code == 200
    export = {"id": "d", "format": "bundle", "withhold": [0] * 19_000}
    assert "`withhold`" in client.post(f"{debates}/ExportDebate", json=export).json()["message"]


ODD_VALUES = [
    *("9" * 5000, "9" * 400, "-" + "9" * 30, "1e999", "NaN", "-Infinity", "0.1e-999"),
    *(r'"\ud800"', r'"a\u0000b"', r'"x:\udfff"', r'["\ud800"]', r'{"\ud800": "\u0000"}'),
    *("[" * n + "]" * n for n in (190, 900)),
]
SOUND = {"id": "d", "topic": "Seeds", "seat": "Wind", "name": "n", "model": "offline"}


def fields_of(schema, operation):
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    choices = body.get("schema", {}).get("anyOf", [body.get("schema", {})])
    name = choices[0].get("$ref", "").rpartition("/")[2]
    return schema["components"]["schemas"].get(name, {})


def test_no_odd_value_in_any_field_of_any_route_breaks_the_server(desk, client, server):
    """None of the values is a URL or a model, so nothing but the test's own model is called."""
    key = bearer(make_keys(desk)["admin"])
    known = SOUND | {"provider_url": server.url, "agent_ids": [1]}
    first = {"name": "first", "model": "offline"}
    client.post("/moothall.v1.AgentService/AddAgent", json=first, headers=key).raise_for_status()
    desk.open()
    schema, tried = client.app.openapi(), set()
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            model = fields_of(schema, operation)
            sound = {name: known.get(name, "x") for name in model.get("required", ())}
            for name, kind in model.get("properties", {}).items():
                if (name, str(kind)) in tried:  # many requests share their fields
                    continue
                tried.add((name, str(kind)))
                for value in ODD_VALUES:
                    body = json.dumps(sound | {name: "@"}).replace('"@"', value)
                    answer = send(client, (method, path), key, body)
                    assert answer.status_code < 500, (path, name, value[:40])
    assert len(tried) > 80
    assert desk.verify().ok


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_method_needs_the_same_in_the_other_protocols(desk, client, protocol):
    keys, needed = make_keys(desk), {path: scope for (_, path), scope in SCOPE_OF.items()}
    before = caught_up_dump(desk)
    for path in contract.methods():
        send_with = partial(call, client, protocol, path, b"\xff")
        for stranger in ({}, bearer("mh_guess")):
            assert send_with(stranger).code == "unauthenticated", path
        least = SCOPES.index("read" if path in STREAMS else needed[path])
        for scope, key in keys.items():
            code = "invalid_argument" if SCOPES.index(scope) >= least else "permission_denied"
            assert send_with(bearer(key)).code == code, (path, scope)
        for foreign in ({"Host": "evil.example"}, {"Origin": "https://evil.example"}):
            assert send_with(bearer(keys["admin"]) | foreign).code == "permission_denied", path
    assert dump(desk.home) == before
