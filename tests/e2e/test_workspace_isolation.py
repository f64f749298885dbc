"""A walk of every route, page, stream, MCP tool and resource, as the admin of one workspace.

It is made twice: before another workspace exists, and after that has been filled. No answer may
differ, so nothing there is shown, counted or even told from what is nowhere.
"""

import json
import re
import uuid
from typing import NamedTuple

import pytest
from mcp import MCPError

from moothall.adapters.bootstrap import web_app
from moothall.adapters.http.rpc.contract import methods
from moothall.adapters.http.rpc.proto_json import to_proto_json
from moothall.adapters.http.rpc.streams import STREAMS
from moothall.adapters.mcp.catalogue import TOOLS
from moothall.adapters.mcp.resources import TEMPLATES
from moothall.adapters.settings import load_settings
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.workspaces import SetPolicy
from support import evaluations
from support.access import pin_providers, routes_of
from support.api import Api, bearer
from support.desk import QUESTION, Desk
from support.mcp_client import mcp_over_http
from support.organisation import Member, signed_in, with_key, workspaces
from support.rpc import call

WORD = "zebra"
"""It is in every name and text of the other workspace."""
DECIDED, OPEN, AGENT, EVALUATION = (
    f"2026-01-05-{WORD}-{n}" for n in ("one", "two", "agent", "eval")
)
SECOND = 2
"""Court Table's number for the other workspace's agent, and for its discussion."""
REASON = {"reason": "Because"}


class Streams(NamedTuple):
    debate: str
    agent: str


def fill(desk, workspace, word, debate_ids, agent):
    """A debate of each kind that some list, report or stream would show."""
    root, (decided, still_open) = Member(desk), debate_ids
    placed = {"workspace": workspace, "topic": f"{QUESTION} Ask {word}.", "tags": [word]}
    root(SetPolicy, workspace=workspace, approvals=2)
    person = signed_in(desk, f"{word.title()} Smith", workspace)
    added = root(AddAgent, name=agent, model=f"openai:{word}", workspace=workspace)
    stream = person(commands.Ask, id=decided, models=[agent], **placed).stream
    root(
        commands.Ask,
        topic=f"Is a queue a {word}?",
        models=[agent],
        protocol="speed",
        follows=decided,
    )
    seats = {"seats": {word: agent}, "roles": {"members": [word]}, "rounds": 1}
    root(commands.Ask, protocol="round-robin", **seats, **placed)
    root(commands.OpenDebate, id=still_open, owners={"Wind": f"{word} smith"}, **placed)
    root(commands.Interject, id=still_open, content=f"Mind the {word}.")
    root(commands.PlaceHold, id=still_open, reason=f"The {word} case")
    root(commands.SignOff, id=decided, verdict="approved", note=word)
    root(commands.RecordHindsight, id=decided, verdict="right", note=word)
    root(commands.Redact, id=decided, turn=1, reason=word)
    return Streams(stream, added.stream)


def alike(names, value):
    return dict.fromkeys(names, value)


def api_probes(hidden):
    """By method, the bodies to send. None of them changes the caller's own workspace."""

    def at_each(**fields):
        return [{"id": named, **fields} for named in (DECIDED, OPEN, hidden.debate)]

    there = {"workspace": WORD}
    anywhere, agents = [{}, there], [{"name": AGENT}, {"name": hidden.agent}]
    aims = (there, {"follows": DECIDED}, {"supersedes": hidden.debate}, {"seats": {"Wind": AGENT}})
    openings = [{"topic": "T", "protocol": "speed", **aim} for aim in aims]
    return {
        **alike(("Ask", "OpenDebate"), openings),
        "EstimateDebate": [{"ask": opening} for opening in openings],
        **alike(("GetDebate", "GetLog", "Replay", "ResumeDebate"), at_each()),
        "ExportBundle": at_each(),
        "ExportDebate": [
            body for kind in ("json", "html", "bundle") for body in at_each(format=kind)
        ],
        "Verify": [{}, *at_each()],
        "GetDebateAt": at_each(at=1),
        "ForkDebate": at_each(at=1),
        "GetPrompt": at_each(index=0),
        "DiffDebates": [{"a": "own", "b": DECIDED}, {"a": hidden.debate, "b": "own"}],
        "SubmitTurn": at_each(seat="Wind", content="Words"),
        **alike(("RetryTurn", "PickSpeaker"), at_each(seat="Wind")),
        "GiveSeat": [
            *at_each(seat="Wind"),
            {"id": "own-open", "seat": "Wall", "owner": f"{WORD} smith"},
        ],
        "Interject": at_each(content="Words"),
        "CloseDebate": at_each(synthesis="Words"),
        "RecordHindsight": at_each(verdict="wrong"),
        "SignOff": at_each(verdict="rejected"),
        **alike(("ForceClose", "DeleteDebate", "PlaceHold", "ReleaseHold"), at_each(**REASON)),
        "Redact": at_each(all=True, **REASON),
        "RedactMatching": [
            *({"text": text, **aim} for text in ("queue", WORD) for aim in anywhere),
            {"text": WORD, "erase": True, **REASON},
            *at_each(text="queue"),
        ],
        "ListDebates": [
            *anywhere,
            {"limit": 1},
            {"status": "decided"},
            {"workspace": "all"},
            {"tag": WORD},
        ],
        "Search": [
            {"query": query, **aim} for query in ("nightly queue", WORD) for aim in anywhere
        ],
        **alike(("ReportDecisions", "ReportInterventions", "ReportUsage"), anywhere),
        **alike(("ReportAgreement", "ReportTrackRecord"), anywhere),
        "ReportUsageBy": [{"by": by} for by in ("debate", "tag", "caller")],
        "GetEvaluation": [{"name": EVALUATION}],
        "CompareEvaluations": [{"first": EVALUATION, "second": EVALUATION}],
        **alike(("ListEvaluations", "ListAgents", "ListProtocols", "ListApiKeys"), [{}]),
        **alike(("ListWorkspaces", "ListPeople", "Rebuild", "Checkpoint"), [{}]),
        "GetVerifierKey": [{}],
        "VerifyCheckpoint": [{"checkpoint": "No note"}],
        "VerifyBundle": [{"bundle": "{}"}],
        "ReadMessage": [{"topic": QUESTION}],
        "AddAgent": [{"name": "new", "model": "offline", **there}],
        "EditAgent": [
            *({**agent, "timeout": 5} for agent in agents),
            {"name": "own-agent", **there},
        ],
        **alike(("RemoveAgent", "DuplicateAgent", "PingAgent"), agents),
        "CreateApiKey": [{"name": "new", **there}],
        **alike(("RevokeApiKey", "CreateWorkspace"), [{"name": WORD}]),
        **alike(("GrantAccess", "RevokeAccess"), [{"group": f"{WORD}-write", **there}]),
        "SetPolicy": [{"erase_after": "1s", **there}],
        "AddWebhook": [{"url": "https://receiver.invalid/", **there}],
        "ListWebhooks": [{}],
        **alike(("RemoveWebhook", "ListDeliveries", "ResendDeliveries"), [{"webhook": "wh_0"}]),
        "RunRetention": [*anywhere, {"dry_run": True}],
        "ListHolds": [*anywhere, *at_each()],
        **alike(("EndSessions", "ExportPerson", "ErasePerson"), [{"name": f"{WORD} smith"}]),
    }


def stream_probes(hidden):
    return {"WatchLog": [{}], "WatchDebate": [{"id": DECIDED}, {"id": hidden.debate}]}


def lines(text):
    return [tuple(line.split()) for line in text.strip().splitlines()]


# Each is filled in from `places`, and is sent the QUERIES, the FORM or a COURT_TABLE body.
OTHER_ROUTES = lines("""
    GET /
    GET /agents
    GET /agents/new
    POST /agents/new
    GET /agents/{stream}/delete
    POST /agents/{stream}/delete
    POST /agents/{stream}/duplicate
    GET /agents/{stream}/edit
    POST /agents/{stream}/edit
    POST /agents/{stream}/test
    GET /api/agents
    POST /api/agents
    DELETE /api/agents/{id}
    GET /api/agents/{id}
    PUT /api/agents/{id}
    POST /api/agents/{id}/duplicate
    POST /api/agents/{id}/ping
    GET /api/discussions
    POST /api/discussions
    DELETE /api/discussions/{id}
    GET /api/discussions/{id}
    POST /api/discussions/{id}/retry/{agentId}
    POST /api/discussions/{id}/stop
    GET /api/discussions/{id}/stream
    GET /debates/{debate_id}
    GET /debates/{debate_id}/audit
    GET /debates/{debate_id}/audit/compare
    GET /debates/{debate_id}/audit/download
    GET /debates/{debate_id}/audit/download/{kind}
    GET /debates/{debate_id}/audit/events/{seq}/prompt
    GET /debates/{debate_id}/audit/fork
    POST /debates/{debate_id}/audit/fork
    GET /debates/{debate_id}/audit/prompts/{index}
    GET /debates/{debate_id}/audit/verify
    POST /debates/{debate_id}/close
    GET /debates/{debate_id}/delete
    POST /debates/{debate_id}/delete
    POST /debates/{debate_id}/hindsight
    GET /debates/{debate_id}/hold
    POST /debates/{debate_id}/hold
    POST /debates/{debate_id}/interject
    GET /debates/{debate_id}/live
    POST /debates/{debate_id}/pick
    GET /debates/{debate_id}/redact
    POST /debates/{debate_id}/redact
    GET /debates/{debate_id}/release
    POST /debates/{debate_id}/release
    POST /debates/{debate_id}/resume
    POST /debates/{debate_id}/retry
    POST /debates/{debate_id}/seat
    POST /debates/{debate_id}/sign-off
    GET /debates/{debate_id}/stop
    POST /debates/{debate_id}/stop
    POST /debates/{debate_id}/turn
    GET /discussions
    GET /discussions/{number}
    GET /evaluations
    GET /evaluations/compare
    GET /evaluations/{name}
    GET /evaluations/{name}/csv
    GET /healthz
    GET /holds
    GET /metrics
    GET /new
    POST /new
    GET /openapi.json
    HEAD /openapi.json
    GET /people
    POST /people/erase
    POST /people/export
    POST /people/sign-out
    GET /readyz
    GET /reports
    GET /reports/csv
    GET /retention
    POST /retention
    GET /search
    GET /sign-in
    POST /sign-in
    GET /sign-in/callback
    GET /sign-in/company
    POST /sign-out
    GET /static/{name}
    GET /v1/debates/{id}/events
    GET /verify
    GET /v1/events
    GET /workspaces
    POST /workspaces
    POST /workspaces/grant
    POST /workspaces/policy
    POST /workspaces/revoke
    GET /workspaces/settings
""")
QUERIES = [
    {},
    {"workspace": WORD},
    {"q": "nightly queue"},
    {"q": WORD},
    {"limit": 1, "more": "true"},
    {"debate": OPEN},
]
QUERIES += [{"with": DECIDED, "other": DECIDED, "first": EVALUATION, "second": EVALUATION}]
QUERIES += [{"report": name} for name in ("interventions", "usage", "agreement", "track-record")]
FORM = {"workspace": WORD, "name": f"{WORD} smith", "topic": "T", "model": "offline", **REASON}
FORM |= {"seat": "Wind", "speaker": "Wind", "failed": "Wind", "verdict": "rejected", "at": "1"}
FORM |= alike(("content", "interjection", "synthesis"), "Words")
COURT_TABLE = {
    "/api/agents": {
        "name": "new",
        "provider_type": "openai",
        "model_name": "m",
        "timeout_seconds": 5,
    },
    "/api/discussions": {"topic": "T", "agent_ids": [SECOND]},
}


def places(hidden):
    return {
        "debate_id": [DECIDED, OPEN, hidden.debate],
        "stream": [hidden.agent],
        "name": [EVALUATION, WORD],
        "workspace": [WORD],
        "kind": ["bundle", "html", "json"],
        **alike(("number", "id", "agentId"), [SECOND]),
        **alike(("index", "seq"), [1]),
    }


def paths(template, hidden):
    found = [template.replace("/v1/debates/{id}", "/v1/debates/{debate_id}")]
    for name in re.findall(r"\{(\w+)\}", found[0]):
        found = [
            path.replace(f"{{{name}}}", str(v)) for path in found for v in places(hidden)[name]
        ]
    return found


def tool_probes(hidden):
    def at_each(**fields):
        return [{"thread_id": named, **fields} for named in (DECIDED, OPEN, hidden.debate)]

    github = {"repo": "a/b", "target_id": "1"}
    # These open a debate in the caller's own workspace. All they can meet is a taken id.
    taken = {"thread_id": "2026-01-05-own", "topic": "T"}
    return {
        "init_debate": [taken],
        "run_debate": [taken],
        "resolve_question": [taken],
        "consult": [taken | {"advisor_role": "A", "question": "Q"}],
        "convene": [taken | {"committee_members": ["A"], "brief": "B"}],
        "ask": [
            {"question": "T", **aim}
            for aim in ({"workspace": WORD}, {"follows": DECIDED}, {"models": [AGENT]})
        ],
        "add_turn": at_each(role="Wind", content="Words"),
        "get_debate": at_each(include_transcript=True),
        "close_debate": at_each(synthesis="Words"),
        "pick_next_speaker": at_each(role="Wind"),
        "force_close_debate": at_each(**REASON),
        "tombstone_turn": at_each(turn_index=0, **REASON),
        **alike(("resume_debate", "wait_debate", "extract_decision_record"), at_each()),
        "search_decisions": [{"query": "nightly queue"}, {"query": WORD}],
        "list_debates": [{}, {"limit": 1}],
        "verify_debate": [{}, *at_each()],
        "github_sync_debate": at_each(**github),
        "ratify_rfc": at_each(repo="a/b", adr_number=1),
        "human_interject": at_each(comment_id="1", **github),
    }


class Walk:
    """Every answer, under what was asked. The streams' UUIDs are not known to the first walk."""

    def __init__(self, api, key, hidden, routes, *, reading_only=False):
        self.api, self.key, self.hidden, self.answers = api, key, hidden, {}
        probes = api_probes(hidden)
        for method, template in sorted(routes):
            if template.startswith("/moothall.v1."):
                name = template.rpartition("/")[2]
                if not reading_only or name.startswith(
                    ("Get", "List", "Report", "Search", "Export")
                ):
                    for body in probes[name]:
                        self.send(method, template, json=body)
                        self.rpc(template, body)
            elif method == "GET" or not reading_only:
                for path in paths(template, hidden):
                    self.other(method, template, path)
        for path in STREAMS:
            for body in stream_probes(hidden)[path.rpartition("/")[2]]:
                self.rpc(path, body, seconds=2)
        with mcp_over_http(api, key) as mcp:
            self.mcp(mcp, reading_only)

    def other(self, method, template, path):
        if method == "GET":
            for query in QUERIES if path == template else QUERIES[:1]:
                self.send(method, path, params=query)
        elif path.startswith("/api/"):
            body = next(body for root, body in COURT_TABLE.items() if path.startswith(root))
            self.send(method, path, json=body | {"provider_url": self.api.origin})
        else:
            self.send(method, path, data=FORM)

    def send(self, method, path, **request):
        """A stream is read until it ends, or has nothing more to say than that it is alive."""
        headers = bearer(self.key) | {"Origin": self.api.origin}
        with self.api.http.stream(method, path, headers=headers, **request) as response:
            text = ""
            for chunk in response.iter_text():
                text += chunk
                if "event-stream" in response.headers["content-type"] and ": ping" in text:
                    text = text.partition(": ping")[0]
                    break
        self.note([method, path, request], f"{response.status_code} {text}")

    def rpc(self, path, body, seconds=None):
        fields = to_proto_json(methods()[path].input, body)
        for protocol in ("connect", "grpc-web"):
            answer = call(self.api.http, protocol, path, fields, bearer(self.key), seconds=seconds)
            self.note([protocol, path, body], json.dumps(answer, sort_keys=True))

    def mcp(self, mcp, reading_only):
        probes = tool_probes(self.hidden)
        for name, tool in TOOLS.items():
            for arguments in probes[name] if tool.effect == "reads" or not reading_only else ():
                answer = mcp.request("call_tool", name, arguments)
                self.note(["tool", name, arguments], answer.content[0].text)
        self.note(["resources"], mcp.request("list_resources").model_dump_json())
        for template in TEMPLATES:
            for named in (DECIDED, self.hidden.debate):
                uri = template.uri_template.format(thread_id=named)
                try:
                    self.note(["resource", uri], mcp.request("read_resource", uri).contents[0].text)
                except MCPError as error:
                    self.note(["resource", uri], str(error))

    def note(self, asked, answer):
        asked = json.dumps(asked)
        for name, stream in self.hidden._asdict().items():
            if stream in asked:  # a refusal may repeat it
                asked, answer = (text.replace(stream, f"<{name}>") for text in (asked, answer))
        self.answers[asked] = re.sub(r'(name="once" value="|once=)[\w-]+', r"\1", answer)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, home, server, monkeypatch):
    pin_providers(monkeypatch, server)
    if request.param == "postgres":
        monkeypatch.setenv("MOOTHALL_DATABASE_URL", request.getfixturevalue("database_url"))
    with Desk(home) as desk:
        yield desk
        desk.replay_all()


def routes_to_walk(desk):
    return set(routes_of(web_app(desk.application, load_settings(home=desk.home)))) - {
        ("POST", "/mcp")
    }


def test_the_walk_has_every_route_and_tool(desk):
    """Give a new one its probes, aimed at the other workspace."""
    routes, nowhere = routes_to_walk(desk), Streams("", "")
    unary = {route for route in routes if route[1].startswith("/moothall.v1.")}
    assert {path for _, path in unary} == methods().keys() - STREAMS.keys()
    probed = api_probes(nowhere) | stream_probes(nowhere)
    assert {path.rpartition("/")[2] for path in methods()} == probed.keys()
    assert routes - unary == set(OTHER_ROUTES)
    assert TOOLS.keys() == tool_probes(nowhere).keys()


def test_another_workspace_changes_no_answer(store, moothall):
    workspaces(store, "ours")
    fill(store, "ours", "otter", ("own", "own-open"), "own-agent")
    Member(store)(commands.OpenDebate, topic="T", id="2026-01-05-own", workspace="ours")
    key, routes = with_key(store, "ours", "ours", "admin").credential, routes_to_walk(store)
    api, length = (
        Api(moothall, MOOTHALL_KEEP_ALIVE="1", MOOTHALL_RETENTION_SECONDS="0"),
        store.services.queries.log_length,
    )
    events = length()
    before = Walk(api, key, Streams(str(uuid.uuid4()), str(uuid.uuid4())), routes).answers
    assert length() == events

    workspaces(store, WORD)
    hidden = fill(store, WORD, WORD, (DECIDED, OPEN), AGENT)
    Member(store)(SetPolicy, workspace=WORD, erase_after="1s")
    evaluations.run(store, [{"question": f"A {WORD}?", "answer": "1"}], name=EVALUATION)
    insider = with_key(store, WORD, WORD, "read").credential
    events = length()
    after = Walk(api, key, hidden, routes).answers
    assert length() == events

    # The log's size is the store's, as docs/reference/access.md says.
    differing = {json.loads(asked)[1] for asked in before if before[asked] != after[asked]}
    assert differing == {"/moothall.v1.AuditService/Checkpoint"}
    for asked, answer in after.items():
        assert WORD in asked.lower() or WORD not in answer.lower(), asked
        assert not any(stream in answer for stream in hidden), asked
        # A probe that is refused for its form has not been aimed at anything.
        assert not re.search('` is (required|not a known field)\\."|^500|^\\["internal', answer), (
            asked
        )
    assert sum("otter" in answer for answer in after.values()) > 20

    seen = Walk(api, insider, hidden, routes, reading_only=True).answers
    telling = [asked for asked, answer in seen.items() if f"Ask {WORD}." in answer]
    for face in (
        '"/"',
        "/search",
        "/live",
        "/api/discussions",
        "/v1/events",
        "ListDebates",
        "WatchDebate",
        "WatchLog",
        "get_debate",
        '"resource"',
    ):
        assert any(face in asked for asked in telling), face
    assert not any("otter" in answer for answer in seen.values())
    api.stop()
