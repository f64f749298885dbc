"""The MCP server. `D3` and the like name the defects in docs/moving-over/debate-hall-mcp.md."""

import hashlib
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from pathlib import Path

import pytest
from mcp import MCPError

from support.desk import QUESTION, Desk, bytes_in, database
from support.github_server import ISSUE, REPO
from support.mcp_client import THREAD, mcp_client
from support.model_server import HANG, PATIENCE, error, wait_until


def test_it_describes_itself(mcp):
    """D21: the version is the product's."""
    assert mcp.client.server_info.version == version("moothall")
    hints = {tool.name: tool.annotations for tool in mcp.request("list_tools").tools}
    assert len(hints) == 21
    assert {name for name, hint in hints.items() if hint.destructive_hint} == {
        "force_close_debate",
        "tombstone_turn",
    }
    assert (hints["get_debate"].read_only_hint, hints["add_turn"].read_only_hint) == (True, False)
    prompt = mcp.request("get_prompt", "debate_agent", {"role": "wALL"})
    assert "ETHOS" in prompt.messages[0].content.text
    with pytest.raises(MCPError):
        mcp.request("get_prompt", "debate_agent", {"role": "Window"})


def test_with_no_tiers_file_or_key_runs_work_and_are_found_again(mcp):
    """D9, D12: resolve_question's decisions are found, and no generated id fails or collides."""
    heard = []

    async def note(progress, total, message):
        heard.append(progress)

    asked = mcp.request("call_tool", "ask", {"question": QUESTION}, progress_callback=note)
    decision = asked.structured_content["decision"]
    assert (decision["outcome"], decision["offline"]) == ("go", True)
    assert heard == sorted(set(heard))
    assert len(heard) > 10

    topics = ("Café menu", "日本語", "# heading", "Café menu")
    ids = [mcp("resolve_question", topic=topic, thread_id=None)["thread_id"] for topic in topics]
    assert len(set(ids)) == 4
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-cafe-menu-\w{8}", ids[0])
    assert [hit["thread_id"] for hit in mcp("search_decisions", query="日本語")["results"]] == [
        ids[1]
    ]
    assert mcp("list_debates", limit=2)["debates"][0]["thread_id"] == ids[-1]

    uris = [str(resource.uri) for resource in mcp.request("list_resources").resources]
    assert uris[:2] == [
        f"moothall://debates/{ids[-1]}/{kind}" for kind in ("transcript", "decision")
    ]
    assert "## Status" in mcp.request("read_resource", uris[1]).contents[0].text


def test_a_failed_run_names_thread_role_and_cause_and_resumes(server, mcp):
    """D13."""
    server.script = lambda request: error(401, "key revoked") if request.seat == "Wall" else None
    message = mcp.refusal("run_debate", topic=QUESTION, thread_id=None, context_files=["/absent"])
    assert all(part in message for part in ("Wall", "key revoked"))
    server.script = lambda request: None
    thread_id = re.search(r"thread (\S+) is paused", message)[1]
    assert mcp("resume_debate", thread_id=thread_id)["status"] == "synthesis"
    mcp.refusal("resume_debate", thread_id=thread_id)
    ran = mcp("run_debate", topic=QUESTION, mode="speed", context_files=["/absent"])
    assert (ran["turn_count"], ran["skipped_context_files"][0]["path"]) == (3, "/absent")


def test_a_cancelled_run_can_be_resumed(server, mcp):
    """D7."""
    server.script = lambda request: HANG if request.seat == "Wall" else None
    running = mcp.start("run_debate", topic=QUESTION)
    wait_until(lambda: len(server.asked()) == 2)
    running.cancel()
    assert server.asked()[1].hung_up.wait(PATIENCE)
    server.script = lambda request: None
    assert mcp("resume_debate")["turn_count"] == 3
    assert mcp("extract_decision_record")["decided_at"].endswith("Z")


def test_a_failed_observation_reads_as_a_turn(server, mcp):
    server.script = lambda request: error(400) if request.seat == "PR" else None
    roles = {"responsible": "Dev", "accountable": "Lead", "informed": ["PR"]}
    assert mcp("run_debate", topic=QUESTION, mode="raci", raci_config=roles)["turn_count"] == 3
    last = mcp("get_debate", include_transcript=True, include_metadata=True)["transcript"][-1]
    assert (last["content"][:20], last["model"]) == ("[OBSERVATION FAILED]", "system")


def test_a_force_close_stops_the_run_for_good(server, mcp):
    """D6."""
    server.script = lambda request: HANG
    running = mcp.start("run_debate", topic=QUESTION)
    wait_until(server.asked)
    mcp("force_close_debate", reason="wrong question")
    assert "wrong question" in running.result(PATIENCE).content[0].text
    mcp.refusal("resume_debate")
    assert mcp("get_debate")["status"] == "force_closed"


def test_a_tombstone_leaves_no_copy(mcp, home):
    """D5; and D21, a second tombstone never reports the marker's hash."""
    mcp("convene", topic="Pond", members=["Safety"], brief="Open?")
    mcp("add_turn", role="Safety", content="zebrasecret")
    closed = mcp("close_debate", synthesis="Open.", output_format="json", export_decision=True)
    assert "zebrasecret" in Path(closed["export_path"]).read_text("utf-8")
    first, second = (mcp("tombstone_turn", turn_index=1, reason=why) for why in ("one", "two"))
    assert first["original_content_hash"] == hashlib.sha256(b"zebrasecret").hexdigest()
    assert (second["original_content_hash"], second["audit_event_index"]) == (None, 1)
    assert mcp("get_debate")["committee_metadata"]["responses"] == {"Safety": "[REDACTED: one]"}
    assert mcp("search_decisions", query="zebrasecret")["count"] == 0
    assert b"zebrasecret" not in bytes_in(home) + bytes_in(Path.cwd())


def test_committees_are_counted_and_a_vote_can_change(mcp):
    """D10."""
    members = ["A", "B", "C", "D", "E"]
    mcp("convene", topic="Pond", members=members, brief="Open?", decision_type="go_nogo")
    votes = ["**GO**", "## Go\nFine.", "Vote: GO", '{"vote": "no-go"}', "Go read the logs first"]
    for member, vote in zip(members, votes, strict=True):
        mcp("add_turn", role=member, content=vote)
    committee = mcp("get_debate")["committee_metadata"]
    assert list(committee["responses"].values()) == ["GO", "GO", "GO", "NO-GO", votes[-1]]
    assert committee["decision"] == "GO"
    mcp("add_turn", role="E", content="> GO\nThat is A's view.")
    mcp("add_turn", role="A", content="NO-GO: the fence is down")
    assert mcp("get_debate")["committee_metadata"]["decision"] == "NO-GO"
    mcp("close_debate", synthesis="Wait.")
    assert "the fence is down" in str(mcp("extract_decision_record"))

    other = {"thread_id": "2026-01-05-other"}
    mcp("convene", **other, topic="When?", members=members[:3], brief="?", decision_type="vote")
    for member, answer in zip(members, ["June.", "May", "Vote: **June**"], strict=False):
        mcp("add_turn", **other, role=member, content=answer)
    assert mcp("get_debate", **other)["committee_metadata"]["decision"] == "june"


def test_state_is_reported_truly_and_limits_are_the_callers(mcp):
    """D14, D20; and D21, `wind` does not escape the strict checks."""
    mcp("init_debate", topic="Rack", mode="mediated", max_turns=1, strict_cognition=True)
    mcp.refusal("add_turn", role="wind", content="Plain.")
    mcp("pick_next_speaker", role="Guest")
    assert mcp("get_debate")["next_role"] == "Guest"
    mcp("add_turn", role="Guest", content="null")
    state = mcp("get_debate")
    assert (state["status"], state["next_role"], state["exhausted"]) == ("active", None, True)

    long = {"thread_id": "2026-01-05-long"}
    mcp("convene", **long, topic="Pond", members='["A"]', brief="Open?", max_turns=30)
    for _ in range(29):
        mcp("add_turn", **long, role="A", content="More.")
    assert "turns (30)" in mcp.refusal("add_turn", **long, role="A", content="More.")


def test_bad_input_is_refused_plainly_and_leaves_nothing(mcp, home):
    """D16, D19."""
    for arguments in (
        {"max_turns": -1},
        {"max_rounds": 0},
        {"thread_id": THREAD + "\n"},
        {"thread_id": "\u0662\u0660\u0662\u0666-01-05-t"},
        {"thread_id": "2026-02-30-t"},
        {"thread_id": THREAD + "..x"},
        {"thread_id": THREAD + "x" * 300},
        {"topic": 7},
    ):
        assert str(home) not in mcp.refusal("init_debate", **{"topic": "Rack"} | arguments)
    mcp.refusal("consult", topic="Rack", advisor_role="A", question="x" * 33_000)
    assert mcp("list_debates")["count"] == 0

    mcp("init_debate", topic="Rack", mode="mediated")
    for role, content in (("A", ""), ("", "x"), ("A\nB", "x"), ("A", "x" * 32_001)):
        mcp.refusal("add_turn", role=role, content=content)
    mcp.refusal("close_debate", synthesis="x" * 200_000)
    assert mcp("add_turn", role="Tech Lead (EU)", content="Here.")["turn_count"] == 1
    assert "SEAL" in mcp("close_debate", synthesis="Done.", seal=True)


def test_altering_anything_stored_is_caught(mcp, home):
    """D4."""
    mcp("init_debate", topic="The topic", mode="mediated")
    for content in ("The turn", "A secret"):
        mcp("add_turn", role="A", content=content, model="the-model", agent_role="the-agent")
    mcp("tombstone_turn", turn_index=1, reason="The reason")
    mcp("close_debate", synthesis="The synthesis")
    texts = "UPDATE texts SET body = replace(body, ?, ?)"
    events = "UPDATE events SET state = CAST(replace(state, ?, ?) AS BLOB)"
    for word in ("The topic", "The turn", "The synthesis", "The reason", "the-model", "the-agent"):
        statement = texts if word.startswith("The") else events
        with database(home, tampering=True) as connection:
            connection.execute(statement, (word, "forged"))
            assert not mcp("verify_debate")["ok"], word
            connection.execute(statement, ("forged", word))
        assert mcp("verify_debate")["ok"]


def test_four_servers_on_one_store_lose_no_turn(mcp, home):
    """D3."""
    mcp("init_debate", topic="Rack", mode="mediated", max_turns=500, max_rounds=500)

    def speak(role):
        with mcp_client(home) as own:
            said = [f"{role}-{number}" for number in range(50)]
            return [(own("add_turn", role=role, content=s)["turn_count"], s) for s in said]

    with ThreadPoolExecutor(4) as pool:
        acknowledged = sorted(turn for turns in pool.map(speak, "ABCD") for turn in turns)
    stored = mcp("get_debate", include_transcript=True)["transcript"][1:]
    assert acknowledged == [(number, turn["content"]) for number, turn in enumerate(stored, 1)]
    assert len(stored) == 200


def test_killed_mid_write_ten_times_it_loses_nothing(home, tmp_path):
    with Desk(home) as desk:
        desk.open(id=THREAD)
    numbers, acknowledged, pid_file = count(), set(), tmp_path / "pid"
    for life in range(10):
        with mcp_client(home, pid_file=pid_file) as mcp:
            said = [f"turn {next(numbers)}" for _ in range(30)]
            calls = {s: mcp.start("add_turn", role="A", content=s) for s in said}
            calls[said[life]].result(PATIENCE)
            os.kill(int(pid_file.read_text()), signal.SIGKILL)
            for content, call in calls.items():
                with suppress(MCPError):
                    assert not call.result(PATIENCE).is_error
                    acknowledged.add(content)
    with Desk(home) as desk:
        stored = [turn.content for turn in desk.show(THREAD).transcript]
        assert acknowledged <= set(stored)
        assert 10 <= len(acknowledged) < 300
        assert len(stored) == len(set(stored))
        assert desk.verify().ok


def test_the_github_tools_work_and_an_interjection_is_seen(github, mcp):
    """D11."""
    on_issue = {"repo": REPO, "target_id": ISSUE}
    mcp("init_debate", topic="Rack")
    mcp("add_turn", role="Wind", content="East?")
    assert mcp("github_sync_debate", **on_issue, target_type="issue")["synced_count"] == 1
    comment = github.add(ISSUE, "Mind the drain.")
    assert (
        mcp("human_interject", **on_issue, comment_id=str(comment.number))["status"] == "injected"
    )
    assert mcp("get_debate")["injected_context"][0]["content"] == "Mind the drain."
    mcp("close_debate", synthesis="East.")
    assert mcp("ratify_rfc", repo=REPO, adr_number=7)["branch_name"] == "adr/007-rack"
