"""A made-up later release, with new rules, a new field and a new projection, beside this one."""

import json
import shutil
from unittest.mock import Mock

import pytest

from moothall.application.messages.past_states import GetPrompt
from moothall.application.read_models import debate_rows, view_builder
from moothall.application.read_models.projections import DEBATES
from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events.envelope import digest
from moothall.domain.replay import reply_checks
from moothall.domain.rule_sets.registry import RULE_SETS, latest_rules
from moothall.domain.rule_sets.v1 import RulesV1
from support.command_line import ROOT, CommandLine
from support.desk import QUESTION, Desk, database
from support.model_server import error, sensible

LATER_RULES = """

from dataclasses import replace

from moothall.domain.choices import Outcome


class MadeUp(RulesV1):
    def prompt(self, *arguments):
        return self._louder(super().prompt(*arguments))

    def past_prompt(self, *arguments):
        return self._louder(super().past_prompt(*arguments))

    def _louder(self, prompt):
        return replace(prompt, system=f"{prompt.system} Speak up.")

    def read_ballot(self, said, options, *, firmly):
        return super().read_ballot(said.replace("ja", "support"), options, firmly=firmly)

    def count(self, debate):
        tally = super().count(debate)
        return replace(tally, outcome=Outcome.ITERATE) if tally.dissenters else tally


RULE_SETS[max(RULE_SETS) + 1] = MadeUp()
"""


@pytest.fixture
def later(tmp_path, home):
    """The command of a copy of the source, changed as a developer would change it."""
    source = tmp_path / "later" / "moothall"
    for layer in ("domain", "application", "adapters"):
        shutil.copytree(ROOT / layer, source / layer)

    def edit(path, old, new):
        text = (source / path).read_text()
        assert old in text
        (source / path).write_text(text.replace(old, new, 1))

    with (source / "domain/rule_sets/registry.py").open("a") as registry:
        registry.write(LATER_RULES)
    edit(
        "domain/events/fields.py",
        "    topic: TextRef\n",
        "    topic: TextRef\n    moods: tuple[str, ...] = ()\n",
    )
    edit("domain/rules/open_debate.py", "topic=topic,", "topic=topic, moods=['calm'],")

    def command(*arguments, expect=0):
        return CommandLine(home, PYTHONPATH=str(source.parent))(*arguments, expect=expect).stdout

    command.edit = edit
    return command


def cost_roi_opposes(request):
    return sensible(request, "oppose" if request.seat == "cost_roi" else "support")


def test_old_and_new_debates_work_side_by_side_in_one_store(later, home, server):
    with Desk(home) as desk:
        server.script = cost_roi_opposes
        desk.ask(id="old")
        server.script = lambda r: error(401) if r.form == "ballot" else cost_roi_opposes(r)
        desk.ask(id="paused")
        old_prompt = desk.query(GetPrompt, id="old", index=0).system
        decisions = desk.report("decisions")
    assert "Intact" in later("verify")  # a new optional field alone is no damage

    now, raised = (f"version = {DEBATES.version + n}" for n in (0, 1))
    later.edit("application/read_models/projections.py", now, raised)
    later.edit("application/read_models/debate_rows.py", "marks=opened.marks", "marks=['v3']")
    later.edit("application/reports/decisions.py", "    topics =", "    version = 2\n    topics =")
    later.edit(
        "application/reports/decisions.py",
        "_ending(partial(load, envelope.stream), event)",
        "'any'",
    )
    server.script, server.requests = cost_roi_opposes, []
    later("resume", "paused")
    later("fork", "old", "--at", "3", "--id", "fork")
    assert not any("Speak up." in request.system for request in server.requests)
    server.script = lambda r: sensible(r, "oppose" if r.seat == "cost_roi" else "ja")
    later("ask", QUESTION, "--id", "new", "--model", "openai:m")

    shown = [json.loads(later("show", name, "--json")) for name in ("old", "paused", "fork", "new")]
    first = latest_rules()
    assert [(d["rules"], d["outcome"], d["marks"]) for d in shown] == [
        *[(first, "go", ["v3"])] * 3,
        (first + 1, "iterate", ["v3"]),
    ]
    prompts = [json.loads(later("show", n, "--prompt", "0", "--json")) for n in ("old", "new")]
    assert (prompts[0]["system"], prompts[1]["system"][-9:]) == (old_prompt, "Speak up.")
    rows = json.loads(later("report", "decisions", "--json"))["rows"]
    assert (rows[0], len(rows)) == (decisions[0].model_dump(mode="json"), 4)
    with database(home) as connection:
        assert connection.execute("SELECT DISTINCT kind FROM report_facts").fetchall() == [("any",)]
    assert "Intact: 4 debates" in later("verify")
    for name in ("old", "paused", "fork", "new"):
        assert "The rules were kept" in later("replay", name)

    with pytest.raises(NewerVersion, match="upgrade"):
        Desk(home)


def test_this_version_says_to_upgrade_for_a_later_ones_debate_and_serves_its_own(later, moothall):
    moothall("ask", QUESTION, "--id", "old")
    later("ask", QUESTION, "--id", "new")
    later("export", "new", "--format", "bundle", "-o", "new.json")
    for arguments in (
        ["show", "new"],
        ["replay", "new"],
        ["verify"],
        ["rebuild"],
        ["verify", "--bundle", "new.json"],
        ["force-close", "new", "--reason", "why not"],
    ):
        assert "upgrade" in moothall(*arguments, expect=2).stderr
    assert "Intact" in moothall("verify", "old").stdout
    assert "The rules were kept" in moothall("replay", "old").stdout


@pytest.mark.tampers
def test_unknown_rules_say_to_upgrade_and_hide_no_damage(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(RULE_SETS, 99, RulesV1())
        desk.ask(models=["offline"])
    for check in (desk.replay, desk.verify):
        with pytest.raises(NewerVersion, match="rules 99; upgrade"):
            check()
    desk.open(id="e")
    with database(desk.home) as connection:
        connection.execute("DELETE FROM names WHERE name = 'e'")
    assert [problem.id for problem in desk.verify().problems] == ["e"]


@pytest.mark.tampers
def test_an_edit_that_looks_like_a_later_version_is_damage(desk):
    desk.open()
    with database(desk.home, tampering=True) as connection:
        connection.execute(
            """UPDATE events SET state = CAST(replace(state, '"v":1', '"v":2') AS BLOB)"""
        )
    assert not desk.verify().ok
    with Desk(desk.home) as fresh, pytest.raises(Damaged):
        fresh.replay()


@pytest.mark.parametrize(
    "mistake", [KeyError, TypeError, ValueError, AttributeError, AssertionError]
)
def test_a_programming_error_is_never_reported_as_damage(desk, monkeypatch, mistake):
    desk.ask(models=["offline"])
    broken = Mock(side_effect=mistake)
    with monkeypatch.context() as patch:
        patch.setattr(view_builder, "_result_name", broken)
        patch.setattr(debate_rows, "_decision", broken)
        patch.setattr(reply_checks.ReplyChecks, "ballot", broken)
        for work in (
            desk.show,
            desk.verify,
            desk.replay,
            desk.rebuild,
            lambda: desk.report("decisions"),
        ):
            with pytest.raises(mistake):
                work()


def test_a_later_field_that_is_not_in_use_is_no_concern_of_this_version(later, moothall):
    later.edit("domain/rule_sets/registry.py", "RULE_SETS[max(RULE_SETS) + 1] = MadeUp()", "")
    later.edit("domain/events/fields.py", "moods: tuple[str, ...] = ()", "mood: str | None = None")
    later.edit("domain/rules/open_debate.py", " moods=['calm'],", "")
    later("ask", QUESTION, "--id", "new")
    assert "Intact: 1 debate" in moothall("verify").stdout
    assert moothall.json("show", "new")["status"] == "decided"


def edit_events(desk, old, new):
    """As someone would who knows to recompute each event's own hash, and no more."""
    with database(desk.home, tampering=True) as connection:
        for position, state in connection.execute("SELECT id, state FROM events").fetchall():
            state = state.replace(old, new)
            row = state, digest(state), position
            connection.execute("UPDATE events SET state = ?, hash = ? WHERE id = ?", row)


@pytest.mark.tampers
def test_an_unknown_value_in_a_broken_chain_is_damage_and_stops_no_other_debate(desk):
    desk.ask(models=["offline"])
    calls = desk.report("usage")[0].calls
    desk.ask(models=["offline"], id="edited", options=["Queue", "Cron"])
    edit_events(desk, b'"question":"options"', b'"question":"nope"')
    with Desk(desk.home) as fresh:
        assert [(problem.id, problem.seq) for problem in fresh.verify().problems] == [("edited", 1)]
        with pytest.raises(Damaged):
            fresh.replay("edited")
        assert fresh.report("usage")[0].calls == calls
        assert sum(row.ballots for row in fresh.report("agreement")) == 5


@pytest.mark.tampers
def test_an_unknown_value_in_a_read_model_says_to_rebuild(desk):
    desk.ask(models=["offline"])
    with database(desk.home) as connection:
        connection.execute("""UPDATE states SET doc = replace(doc, '"decided"', '"decidxd"')""")
    with pytest.raises(Damaged, match="rebuild"):
        desk.show()


def test_a_backup_replaces_a_store_that_a_later_version_migrated(moothall, home):
    moothall("ask", QUESTION, "--id", "old")
    moothall("backup", "before.db")
    with database(home) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "upgrade" in moothall("list", expect=2).stderr
    moothall("restore", "before.db", "--yes")
    assert moothall.json("show", "old")["status"] == "decided"
