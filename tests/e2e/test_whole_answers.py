"""Whole answers, reviews, files and estimates, through each transport."""

import base64
import json
from pathlib import Path

from playwright.sync_api import expect

from moothall.adapters.embedded import Moothall, read_context
from support.mcp_client import mcp_over_http
from support.scripts import DIFF, LONG_ANSWER, finding, reviewing

REVIEW = ("ask", "Review this", "--protocol", "review", "--context", "-", "--require", "go")


def test_a_long_answer_arrives_unchanged(moothall, server, mcp):
    assert LONG_ANSWER.count("\n") + 1 == 400
    server.script = lambda request: {"full_answer": LONG_ANSWER, "short_answer": "By customer"}
    asked = moothall.json("ask", "How should we shard?", "--protocol", "answer", "--id", "d")
    assert asked["decision"]["synthesis"] == LONG_ANSWER
    assert LONG_ANSWER in moothall("export", "d", "--format", "adr").stdout
    assert mcp("ask", question="How should we shard?")["decision"]["synthesis"] == LONG_ANSWER
    assert mcp("extract_decision_record", thread_id="d")["synthesis"] == LONG_ANSWER


def test_a_chairs_long_answer_arrives_unchanged(moothall, server):
    record = {"full_answer": LONG_ANSWER, "summary": "We move.", "rationale": "It pays."}
    server.script = lambda request: record if request.form == "record" else None
    assert moothall.json("ask", "Should we?", "--id", "d")["decision"]["synthesis"] == LONG_ANSWER
    assert LONG_ANSWER in moothall("export", "d", "--format", "adr").stdout


def test_the_recipe_for_ci(moothall, server):
    moothall(*REVIEW, stdin=DIFF)
    server.script = reviewing({"security": [finding(), finding(quote="made up")]})
    shown = moothall(*REVIEW, "--id", "d", stdin=DIFF.replace("\n", "\r\n"), expect=5).stdout
    assert shown.index("blocker · shop/orders.py:41") < shown.index("Set aside")
    sarif = json.loads(moothall("export", "d", "--format", "sarif").stdout)
    assert len(sarif["runs"][0]["results"]) == 1
    for format_ in ("markdown", "html"):
        assert "shop/orders.py:41" in moothall("export", "d", "--format", format_).stdout
    for command in (("log", "d"), ("export", "d", "--format", "artifact"), ("replay", "d")):
        moothall(*command)


def test_a_dry_run_names_what_it_left_out_and_the_cost(moothall, server):
    Path("notes.md").write_text("Notes.")
    ran = moothall("ask", "Should we?", "--context", ".", "--model", "openai:gpt-4o", "--dry-run")
    assert "Left out, since it is hidden: .git/" in ran.stderr
    assert ran.stdout.startswith("16 calls.")
    assert " USD." in ran.stdout
    assert server.requests == []


def test_mcps_core_tools_take_files_budgets_and_follow_ups(server, start_mcp):
    mcp = start_mcp(arguments=["--tools", "core"])
    tools = {tool.name: tool for tool in mcp.request("list_tools").tools}
    assert len(tools) == 5
    assert all(each["description"] for each in tools["ask"].input_schema["properties"].values())
    assert "no tool named" in mcp.refusal("init_debate", thread_id="t", topic="T")

    Path("notes.md").write_text("From a file.")
    first = mcp("ask", question="Should we queue?", context_files=["."], thread_id="d", quick=True)
    assert (first["usage"]["calls"], first["left_out"]) == (5, [".git/: it is hidden"])
    assert "From a file." in server.requests[0].user
    assert mcp("ask", question="Should we?", max_tokens=20)["limit_reached"] == "tokens"
    assert mcp("ask", question="Should we?", dry_run=True, thread_id="e")["calls"] == 16
    mcp("ask", question="Should we still?", supersedes="d", thread_id="e")
    assert mcp("search_decisions", query="queue")["results"][-1]["superseded_by"]
    assert mcp("extract_decision_record", thread_id="d")["superseded_by"]


def test_the_api_takes_uploads_and_ten_megabytes(api, server):
    upload = {"name": "notes.txt", "data": base64.b64encode("Größe".encode("utf-16")).decode()}
    api("OpenDebate", id="d", topic="T", files=[upload], context=["\u0436" * 4_999_000])
    assert api("GetDebate", id="d")["context"][1] == {
        "name": "notes.txt",
        "text": "Größe",
        "cut": False,
    }
    over = api.post("OpenDebate", json={"topic": "T", "context": ["x" * 5_000_001] * 2})
    assert (over.status_code, "10 MB" in over.text) == (400, True)
    assert (
        "not base64" in api.post("Ask", json={"topic": "T", "files": [upload | {"data": "?"}]}).text
    )
    assert api("EstimateDebate", ask={"topic": "Should we?", "files": [upload]})["calls"] == 16
    with mcp_over_http(api) as mcp:
        assert "over HTTP" in mcp.refusal("ask", question="Q", context_files=["notes.txt"])


def test_the_dashboard_takes_an_upload_and_shows_findings_as_text(api, server, open_tab):
    server.script = reviewing({"security": [finding(problem="<img src=x> is unescaped.")]})
    Path("change.diff").write_text(DIFF)
    page = open_tab(api.origin).page
    page.goto(f"{api.origin}/new")
    page.get_by_role("textbox", name="Question").fill("Review this")
    page.get_by_label("Files").set_input_files("change.diff")
    page.locator("[name=protocol][value=review]").check()
    page.get_by_role("button", name="Start the debate").click()
    expect(page.locator("#decision")).to_contain_text("shop/orders.py:41")
    expect(page.locator("#decision")).to_contain_text("<img src=x> is unescaped.")


def test_from_python(home, server):
    Path("notes.md").write_text("From a file.")
    fields = {"protocol": "answer", "context": read_context(["*.md"]).documents}
    with Moothall(home) as hall:
        assert hall.estimate("How many?", **fields).fewest_calls == 3
        debate = hall.ask("How many?", files=[{"name": "b.txt", "data": b"Bytes."}], **fields)
    assert debate.decision.answer == "42"
    assert [document.text for document in debate.context] == ["From a file.", "Bytes."]
