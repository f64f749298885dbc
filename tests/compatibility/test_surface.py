import pytest

from compatibility.surface import SURFACES, recorded, schema_facts


@pytest.mark.parametrize("name", SURFACES)
def test_nothing_is_removed_and_every_addition_is_on_record(name):
    now = set(SURFACES[name]())
    assert sorted(recorded(name) - now) == [], "programs rely on these"
    assert sorted(now - recorded(name)) == [], "run `make snapshots`"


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
    assert set(schema_facts("S", before, True)) - set(schema_facts("S", before | change, True))
