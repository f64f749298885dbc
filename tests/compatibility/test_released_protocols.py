"""Every protocol as each release stored it. Never rewrite stores/*-protocols to make these pass."""

import gzip
import json
from copy import deepcopy
from pathlib import Path

import pytest

from compatibility.scenarios import go_on
from moothall.adapters.formats.export import ExportDebate, export
from moothall.adapters.formats.outcomes import headline, outcome_label
from moothall.application.read_models.loading import load, reader
from moothall.domain.debate.state import fold
from moothall.domain.events import Contribution
from moothall.domain.rule_sets.registry import rules_of
from support.desk import Desk
from support.subsets import assert_subset

STORES = Path(__file__).with_name("stores")
only_version_1 = pytest.mark.parametrize("version", ["v1"])


@pytest.fixture(params=["v1", "v2"])
def version(request):
    return request.param


@pytest.fixture
def seen(version):
    return json.loads(gzip.decompress((STORES / f"{version}-protocols/seen.json.gz").read_bytes()))


@pytest.fixture
def released(version, home, server):
    home.mkdir()
    packed = STORES / f"{version}-protocols/moothall.db.gz"
    (home / "moothall.db").write_bytes(gzip.decompress(packed.read_bytes()))
    with Desk(home) as desk:
        yield desk


def test_each_debate_reads_the_same_verifies_and_replays(released, seen):
    for _ in ("as it was stored", "rebuilt"):
        assert released.verify().problems == []
        for name, then in seen["debates"].items():
            assert_subset(then["view"], released.show(name).model_dump(mode="json"), name)
            assert released.replay(name).problem is None, name
        released.rebuild()


def corrected(reports):
    """Version 1's reports left out that Wind dissented in the two dialectic stalemates."""
    reports = deepcopy(reports)
    for row in reports["decisions"]:
        if (row["protocol"], row["status"]) == ("dialectic", "stalemate"):
            row["dissenters"] = ["Wind"]
    (wind,) = (row for row in reports["agreement"] if row["seat"] == "Wind")
    wind.update(dissented=2, undecided=0, dissent_rate=round(2 / wind["ballots"], 4))
    return reports


def test_the_reports_read_the_same(released, seen, version):
    reports = corrected(seen["reports"]) if version == "v1" else seen["reports"]
    for name, then in reports.items():
        rows = released.report(name)
        assert_subset(then, [row.model_dump(mode="json") for row in rows], name)


def prompts_again(snapshot, name):
    debate = load(snapshot, name)
    for event in (envelope.event for envelope in debate.history):
        if isinstance(event, Contribution) and event.call:
            shown, read = event.call.shown, reader(snapshot, debate.stream)
            then = fold(None, debate.history[: shown.as_of])
            prompt = rules_of(debate).past_prompt(then, event.step, event.seat, read, shown)
            yield [prompt.system, prompt.user, json.dumps(prompt.schema)]


def test_each_past_prompt_is_rendered_as_it_was_sent(released, seen):
    with released.services.store.reading() as snapshot:
        for name, then in seen["debates"].items():
            assert sorted(prompts_again(snapshot, name)) == then["sent"], name


def test_each_unfinished_debate_goes_on_with_the_same_prompts_to_the_same_end(
    released, seen, server
):
    for name, then in seen["debates"].items():
        if expected := then.get("resumed"):
            now = go_on(released, server, name)
            assert now["sent"] == expected["sent"], name
            assert_subset(expected, now, name)
            assert released.replay(name).problem is None, name
    assert released.verify().ok


@only_version_1
def test_a_miscounted_debate_keeps_its_outcome_and_replay_says_how_it_reads_today(released, seen):
    name = "council-miscounted"
    report = released.replay(name)
    assert (report.problem, released.show(name).decision.outcome) == (None, "Redis")
    assert [(each.recorded, each.today) for each in report.misread] == [("Redis", "Kafka")] * 5
    assert [other for other in seen["debates"] if released.replay(other).misread] == [name]


@only_version_1
def test_an_earlier_go_on_a_motion_leads_with_that_motion(released):
    debate = released.show("council-open")
    assert (debate.outcome, debate.decision.answer) == ("go", debate.decision.motion)
    assert (headline(debate.decision), outcome_label(debate)) == ("answered", "answered")


@only_version_1
@pytest.mark.parametrize("format_", ["octave", "artifact", "adr", "html"])
def test_no_export_of_a_carried_motion_says_go(released, format_):
    text = export(released.client, ExportDebate(id="council-open", format=format_)).content
    assert "answered" in text
    assert not any(go in text for go in ('"go"', "**go**", ">go<"))
