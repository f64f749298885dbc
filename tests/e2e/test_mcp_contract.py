"""debate-hall-mcp's published schemas and call sequences, where they are at hand."""

import json

import pytest

from support.command_line import ROOT
from support.mcp_client import parsed
from support.subsets import assert_subset

COMPAT = ROOT.parent / "shared" / "compat"

pytestmark = pytest.mark.skipif(not COMPAT.exists(), reason="../shared/compat is absent")


def load(name):
    return json.loads((COMPAT / name).read_text("utf-8"))


def test_every_tool_has_the_peers_arguments_and_defaults(mcp):
    ours = {tool.name: tool.input_schema for tool in mcp.request("list_tools").tools}
    for tool in load("debate-hall-tools.json"):
        schema = tool["inputSchema"]
        for field in (schema, *schema["properties"].values()):
            del field["title"]
        if tool["name"] in ("run_debate", "resume_debate", "resolve_question"):
            assert ours[tool["name"]]["properties"].pop("wait_seconds")["default"] is None
        if tool["name"] == "resume_debate":
            assert ours["resume_debate"]["properties"].pop("seats")["default"] is None
        if tool["name"] == "add_turn":
            assert ours["add_turn"]["properties"].pop("vote")["default"] is None
        if tool["name"] == "tombstone_turn":
            assert ours["tombstone_turn"]["properties"].pop("forks")["default"] is False
        assert ours[tool["name"]] == schema


def test_every_scenario_passes(mcp):
    for scenario in load("debate-hall-scenarios.json"):
        for number, step in enumerate(scenario["steps"]):
            where = f"{scenario['name']}, step {number}"
            result = mcp.request("call_tool", step["tool"], step["args"])
            assert result.is_error == step.get("error", False), f"{where}: {result.content}"
            if not result.is_error:
                assert_subset(step.get("expect", {}), parsed(result), where)
                assert set(step.get("keys", ())) <= set(parsed(result)), where
    assert mcp("verify_debate", thread_id=None)["ok"]


def test_the_peers_threads_are_imported_at_start_and_read_back_the_same(start_mcp):
    folder = COMPAT / "debate-hall-state"
    mcp = start_mcp(DEBATE_HALL_STATE_DIR=str(folder))
    for path in folder.glob("*.json"):
        state = json.loads(path.read_text("utf-8"))
        read = mcp(
            "get_debate", thread_id=path.stem, include_transcript=True, include_metadata=True
        )
        same = ("topic", "mode", "status", "max_turns", "max_rounds", "session_type", "octave_mode")
        assert_subset({key: state[key] for key in same}, read, path.name)
        assert read.get("synthesis") == state["synthesis"]
        for key in ("participants", "committee_metadata"):
            expected = json.loads(json.dumps(state[key]).replace('Z"', '+00:00"'))
            if key == "committee_metadata" and expected:
                del expected["decision"]  # the peer never counts
            assert_subset(expected, read.get(key), f"{path.name}.{key}")
        for turn, entry in zip(state["turns"], read["transcript"][1:], strict=True):
            turn["timestamp"] = turn["timestamp"].replace("Z", "+00:00")
            assert entry == {key: turn[key] for key in entry}, path.name
    assert mcp("verify_debate", thread_id=None)["ok"]
