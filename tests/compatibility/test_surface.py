import pytest

from compatibility.surface import FOLDER, SURFACES, lost, recorded, schema_facts
from moothall.adapters.cli import main
from moothall.adapters.embedded import Moothall
from moothall.adapters.mcp.catalogue import TOOLS


@pytest.mark.parametrize("name", SURFACES)
def test_nothing_is_removed_and_every_addition_is_on_record(name):
    now = set(SURFACES[name]())
    assert lost(recorded(name), now) == [], "programs rely on these"
    assert sorted(now - recorded(name)) == [], "run `make snapshots`"


@pytest.mark.parametrize("name", SURFACES)
def test_the_record_has_all_that_each_release_offered(name):
    frozen = list(FOLDER.parent.glob(f"stores/*/surface/{name}.txt"))
    assert frozen
    for path in frozen:
        assert set(path.read_text("utf-8").splitlines()) <= recorded(name)


@pytest.mark.parametrize(
    "change",
    [
        {"properties": {}},
        {"properties": {"a": {"enum": ["x"]}}},
        {"properties": {"a": {"type": "integer"}}},
        {"required": ["a"]},
    ],
)
def test_a_break_takes_a_fact_away(change):
    before = {"properties": {"a": {"enum": ["x", "y"]}}}
    assert lost(set(schema_facts("S", before, True)), set(schema_facts("S", before | change, True)))


def test_to_require_less_is_no_break():
    assert lost({"S requires only [a, b]"}, {"S requires only [a]"}) == []
    assert lost({"S requires only [a, b]"}, {"S requires only [c]"}) == ["S requires only [a, b]"]


def test_taking_away_a_tool_a_command_or_a_method_is_seen(monkeypatch):
    monkeypatch.delitem(TOOLS, "add_turn")
    monkeypatch.delitem(main._COMMANDS["Read"], "search")
    monkeypatch.delattr(Moothall, "verify")
    for name, fact in (
        ("mcp", "add_turn"),
        ("cli", "moothall search --json"),
        ("python", "Moothall.verify takes debate_id at 1"),
    ):
        assert fact in recorded(name) - set(SURFACES[name]())
