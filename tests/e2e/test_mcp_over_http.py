import json
import threading
from pathlib import Path

import pytest

from moothall.adapters.exports.tracked_files import save_decision, save_export
from moothall.adapters.formats.export import ExportDebate
from moothall.adapters.mcp.catalogue import TOOLS
from moothall.application.messages import commands
from support.access import SCOPES, in_process, make_keys
from support.api import Api
from support.desk import QUESTION, dump
from support.mcp_client import THREAD, mcp_over_http, parsed
from support.model_server import PATIENCE, wait_until

NEEDED = {
    "read": "get_debate extract_decision_record search_decisions list_debates verify_debate",
    "write": "init_debate add_turn close_debate pick_next_speaker consult convene run_debate "
    "resume_debate resolve_question ask wait_debate github_sync_debate ratify_rfc "
    "human_interject",
    "moderate": "force_close_debate tombstone_turn",
}
SCOPE_OF = {tool: scope for scope, tools in NEEDED.items() for tool in tools.split()}
ACCEPT = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
MODERN = "2026-07-28"


def raw_call(tool, arguments, version):
    """The headers and body of one call, for what the real client will not send."""
    meta = {"progressToken": 1}
    headers = ACCEPT | {"MCP-Protocol-Version": version}
    if version == MODERN:
        meta["io.modelcontextprotocol/protocolVersion"] = version
        meta["io.modelcontextprotocol/clientCapabilities"] = {}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": tool}
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return {"headers": headers, "content": json.dumps(body)}


def test_old_and_new_clients_debate_under_their_keys_name_with_progress(desk, moothall):
    keys, api = make_keys(desk), Api(moothall)
    for mode in ("auto", "legacy"):
        heard = []

        async def note(count, total, message, heard=heard):
            heard.append(message)

        with mcp_over_http(api, keys["write"], mode) as mcp:
            asked = {"question": QUESTION, "thread_id": mode}
            result = parsed(mcp.request("call_tool", "ask", asked, progress_callback=note))
        assert result["decision"]["outcome"] == "go"
        assert "skeptic answered" in " ".join(heard)
        assert {(e.actor.name, e.actor.via) for e in desk.log(mode).events} == {("write", "http")}
        with mcp_over_http(api, keys["read"], mode) as mcp:
            read = mcp.request("read_resource", f"moothall://debates/{mode}/transcript")
            assert QUESTION in read.contents[0].text
            assert mcp.request("get_prompt", "debate_agent", {"role": "Wind"}).messages
    lines = [json.loads(line) for line in api.stop().splitlines()]
    opened = [line["request_id"] for line in lines if line.get("command") == "Ask"]
    requests = [x for x in lines if x["event"] == "request" and x["request_id"] in opened]
    assert [(x["route"], x["debate"]) for x in requests] == [
        ("/mcp", desk.show(mode).stream) for mode in ("auto", "legacy")
    ]


def test_every_tool_needs_its_scope(desk, moothall):
    keys, api = make_keys(desk), Api(moothall)
    for scope, key in keys.items():
        with mcp_over_http(api, key) as mcp:
            tools = [tool.name for tool in mcp.request("list_tools").tools]
            assert sorted(tools) == sorted(SCOPE_OF)
            for tool in tools:
                said = mcp.request("call_tool", tool, {}).content[0].text
                too_small = SCOPES.index(scope) < SCOPES.index(SCOPE_OF[tool])
                assert (f"needs the scope {SCOPE_OF[tool]}" in said) == too_small, (tool, said)
                assert api.http.post("/mcp", **raw_call(tool, {}, MODERN)).status_code == 401


def test_no_tool_reaches_a_local_file_or_program(github, desk, moothall, server, tmp_path):
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho ran >> {tmp_path}/runs\nexit 1\n")
    program.chmod(0o755)
    moothall.environment["PATH"] = str(program.parent)
    speed = ("--protocol", "speed", "--attempts", "1")
    moothall("ask", QUESTION, "--id", "local", *speed, "--model", "cli:claude", expect=3)
    Path("agents").mkdir()
    Path("agents/lead.oct.md").write_text("zebra")
    Path("notes").write_text("zebra")
    role = {"provider": "openai", "model": "zebra", "prompt_file": "./notes"}
    tier = dict.fromkeys(("wind", "wall", "door"), role)
    Path("tiers.yaml").write_text(json.dumps({"standard": tier, "deep": tier}))
    desk.open(topic="Seeds")
    desk.do(commands.CloseDebate, synthesis="Lend.")
    save_decision(desk.client, "d")
    desk.open(id="open")
    before = dump(desk.home)

    on_github = {"thread_id": "d", "repo": "o/r", "target_id": "1"}
    with mcp_over_http(Api(moothall)) as mcp:
        for tool, arguments in [
            ("run_debate", {"context_files": [str(Path("notes").absolute())]}),
            ("run_debate", {"tier": "deep"}),
            ("resolve_question", {"tier": "deep"}),
            ("resume_debate", {"thread_id": "local"}),
            ("resume_debate", {"thread_id": "local", "tier": "deep"}),
            ("ask", {"question": QUESTION, "models": ["cli:claude"]}),
            ("ask", {"question": QUESTION, "seats": {"skeptic": "claude"}}),
            ("close_debate", {"thread_id": "open", "synthesis": "So.", "export_decision": True}),
            ("github_sync_debate", on_github),
            ("ratify_rfc", on_github | {"adr_number": 1}),
            ("human_interject", on_github | {"comment_id": "1"}),
        ]:
            topic = {} if tool == "ask" else {"topic": QUESTION}
            assert "cannot be used over HTTP" in mcp.refusal(tool, **topic, **arguments)
        assert dump(desk.home) == before
        (hit,) = mcp("search_decisions", query="seeds")["results"]
        assert hit["file_path"] == ""
        mcp("run_debate", topic=QUESTION, primer_tier="standard")
        roles = {"responsible": "lead", "accountable": "boss"}
        mcp("run_debate", topic=QUESTION, thread_id=f"{THREAD}2", mode="raci", raci_config=roles)
    assert server.requests
    assert "zebra" not in json.dumps([request.body for request in server.requests])
    assert ((tmp_path / "runs").read_text(), github.requests) == ("ran\n", [])


def test_no_answer_shows_a_local_path(desk, tmp_path):
    desk.open()
    for words in ("One.", "Two.", "Three."):
        desk.say("Wind", words)
    desk.do(commands.CloseDebate, synthesis="Lend.")
    save_decision(desk.client, "d")
    edited = save_export(desk.client, ExportDebate(id="d"), tmp_path / "d.json")
    edited.write_text("Mine now.")
    debates, why = "/moothall.v1.DebateService", {"id": "d", "reason": "private"}
    agent = {"name": "a", "model": "openai:m", "token": "t0ken"}
    with in_process(desk) as client:
        client.post("/moothall.v1.AgentService/AddAgent", json=agent)
        client.post("/moothall.v1.AuditService/Checkpoint")
        (desk.home / "agents.key").unlink()
        (desk.home / "notary/signing.key").unlink()
        tombstone = {"thread_id": "d", "turn_index": 1, "reason": "private"}
        answers = [
            client.post(f"{debates}/Redact", json=why | {"turn": 0}),
            client.post(f"{debates}/RedactMatching", json=why | {"text": "Three", "erase": True}),
            client.post(f"{debates}/ForceClose", json=why),
            client.post("/mcp", **raw_call("tombstone_turn", tombstone, MODERN)),
            client.post("/moothall.v1.AgentService/PingAgent", json={"name": "a"}),
            client.post("/moothall.v1.AuditService/Checkpoint"),
        ]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 200, 400, 400]
    assert [answer.text for answer in answers if str(tmp_path) in answer.text] == []
    assert {file["result"] for file in answers[0].json()["files"]} == {"rewritten", "changed"}
    # Nobody who could find the edited file has been told of it yet.
    assert str(edited) in [file.path for file in desk.redact(all=True).files]


@pytest.mark.parametrize("version", [MODERN, "2025-06-18"])
def test_a_dropped_connection_leaves_the_run_going(api, server, version):
    dropped = threading.Event()
    server.script = lambda request: dropped.wait(PATIENCE) and None
    call = raw_call("ask", {"question": QUESTION, "thread_id": "d"}, version)
    with api.http.stream("POST", "/mcp", **call) as response:
        assert response.status_code == 200
        wait_until(server.asked)
    wait_until(lambda: any('"/mcp"' in line for line in api.lines))
    dropped.set()
    wait_until(lambda: api("GetDebate", id="d")["status"] != "active")
    assert api("GetDebate", id="d")["status"] == "decided"


@pytest.mark.parametrize("version", [MODERN, "2025-06-18"])
def test_odd_arguments_are_answered_or_refused_by_every_tool(desk, version):
    desk.open()
    values = ["9" * 5000, "9" * 400, "-1e999", "NaN", r'"\ud800"', r'"a\u0000"']
    values += ["[" * 190 + "]" * 190, '{"a":' * 190 + "1" + "}" * 190, json.dumps("[" * 100_000)]
    sound = {"thread_id": "d", "members": ["m"], "turn_index": 0, "adr_number": 1, "role": "Wind"}
    tried = set()
    with in_process(desk) as client:
        for tool, kind in TOOLS.items():
            schema = kind.input_schema()
            given = {name: sound.get(name, "x") for name in schema.get("required", ())}
            given |= {"thread_id": THREAD} if tool == "init_debate" else {}
            for name in schema["properties"].keys() - tried:
                tried.add(name)
                for value in values:
                    call = raw_call(tool, given | {name: "@"}, version)
                    call["content"] = call["content"].replace('"@"', value)
                    answer = client.post("/mcp", **call)
                    refused = answer.status_code == 400 and "Parse error" in answer.text
                    assert refused or '"isError"' in answer.text, (tool, name, value[:20])
