import asyncio
import csv
import json
from html.parser import HTMLParser

import pytest

from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.adapters.formats.export import ExportDebate, export
from moothall.adapters.formats.tables import csv_pieces, defuse, json_pieces
from moothall.adapters.http.report_service import _page as page
from moothall.application.messages import commands
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.reports import (
    PageOfPeriod,
    ReportInterventions,
    UsageLine,
)
from moothall.domain.errors import Damaged, InvalidInput, NotFound
from support.desk import MEMBERS, database
from support.model_server import completion, error, sensible
from support.state_files import save, thread

HOSTILE = '</p><script>alert(1)</script><img src=x onerror="y"> {{ 7*7 }} \x1b[2J\u202e'


def dossier(desk):
    return export(desk.client, ExportDebate(id="d", format="html")).content


@pytest.fixture
def council(desk, server):
    """The skeptic turns against the motion, and cost_roi falls back to a model with no usage."""

    def script(request):
        if request.body["model"] == "gone":
            return error(404)
        if request.body["model"] == "spare":
            return completion(sensible(request), usage=None)
        if (request.seat, request.form) == ("skeptic", "ballot"):
            return sensible(request, "oppose")
        return None

    server.script = script
    prices = {"openai:m": {"input": 1000, "output": 2000}}
    return desk.ask(seats={"cost_roi": "openai:gone"}, fallback="openai:spare", prices=prices)


def test_a_council_is_reported(desk, server, council):
    desk.force_close()
    [decision] = desk.report("decisions")
    assert (decision.outcome, decision.dissenters) == ("go", ["skeptic"])
    assert (decision.summary, decision.marks) == (council.decision.summary, ["withdrawn"])

    fallback, closed = desk.report("interventions")
    assert fallback.detail == "cost_roi: from openai:gone to openai:spare"
    assert (fallback.actor_kind, "it broke" in fallback.reason) == ("runner", True)
    assert (closed.kind, closed.actor, closed.reason) == ("force_close", "tester", "enough")

    gone, main, spare = desk.report("usage")
    assert gone.calls + main.calls + spare.calls == len(server.asked())
    assert (gone.failures, gone.input_tokens, gone.cost) == (1, None, None)
    assert (main.input_tokens, main.calls_without_usage) == (11 * main.calls, 0)
    assert main.cost == pytest.approx(0.025 * main.calls)
    assert (spare.output_tokens, spare.calls_without_cost) == (None, spare.calls)

    seats = {row.seat: row for row in desk.report("agreement")}
    assert {seat for seat, row in seats.items() if row.dissented} == {"skeptic"}
    assert {seat for seat, row in seats.items() if row.changed} == {"skeptic"}
    assert (seats["cost_roi"].model, seats["cost_roi"].withdrawn) == ("openai:spare", 1)

    html = dossier(desk)
    assert "<td>support</td><td><strong>oppose</strong> <small>changed" in html
    assert all(event.hash in html for event in desk.log().events)
    assert "Withdrawn" in html


def test_options_committees_and_stalemates_are_counted(desk, server):
    desk.open("committee", roles={"chair": "C", "members": list("XYZ")}, opening="Ship?")
    for seat, vote in zip("XYZ", ["GO", "GO", "NO-GO"], strict=True):
        desk.say(seat, vote, model="m")
    desk.do(commands.CloseDebate, synthesis="Ship.")
    assert [(row.seat, row.dissented) for row in desk.report("agreement")] == [
        ("X", 0),
        ("Y", 0),
        ("Z", 1),
    ]
    assert desk.report("usage")[0].calls == 3

    for name, votes in {"won": "AAABB", "tied": "AABBC"}.items():
        choices = dict(zip(MEMBERS, (f"Plan {vote}" for vote in votes), strict=True))
        server.script = lambda request, of=choices: sensible(request, of.get(request.seat))
        desk.ask("Which plan?", id=name, options=["Plan A", "Plan B", "Plan C"])
    _, won, tied = desk.report("decisions")
    assert (won.outcome, won.dissenters) == ("Plan A", MEMBERS[3:])
    assert (tied.status, tied.dissenters) == ("stalemate", [])
    assert sum(row.undecided for row in desk.report("agreement")) == 4  # C is not in the run-off


def test_copied_contributions_are_not_counted_again(desk):
    desk.ask(models=["offline"])
    assert desk.report("usage")[0].marks == desk.report("decisions")[0].marks == ["offline"]
    before = desk.report("usage"), desk.report("agreement")
    desk.execute(ForkDebate(id="d", at=desk.show().version - 1, new_id="f"))
    assert desk.show("f").status == "decided"
    assert (desk.report("usage"), desk.report("agreement")) == before


def test_a_fork_does_not_repeat_the_interventions_that_it_copied(desk, council):
    def fork(origin, at, new_id):
        desk.execute(ForkDebate(id=origin, at=at, new_id=new_id))

    [fallback] = desk.report("interventions")
    fork("d", fallback.seq, "rerun")
    desk.open(id="e")
    desk.say("Wind", id="e")
    desk.do(commands.Interject, id="e", content="Before.")
    fork("e", desk.do(commands.Redact, id="e", turn=0, reason="private").version, "f")
    fork("f", desk.do(commands.Interject, id="f", content="After.").version, "g")

    assert [(row.id, row.kind) for row in desk.report("interventions")] == [
        ("d", "fallback"),
        ("e", "interjection"),
        ("e", "redaction"),
        ("f", "interjection"),
    ]
    for name, own in (("f", ["After."]), ("g", [])):
        assert [row.reason for row in desk.services.reports.interventions_in(name)] == own


def test_claims_are_kept_apart_and_imports_marked(desk, tmp_path):
    desk.open(id="e")
    desk.say("Wind", id="e", model="x", input_tokens=5)
    desk.say("Wall", id="e")
    save(tmp_path / "old", thread(status="synthesis", synthesis="Lend."))
    asyncio.run(import_folder(desk.client, tmp_path / "old"))
    [claim] = desk.report("usage")
    assert (claim.origin, claim.calls, claim.input_tokens) == ("submitted", 1, 5)
    assert (claim.output_tokens, claim.cost, claim.failures) == (None, None, None)
    assert [row.marks for row in desk.report("decisions")] == [["imported"]]
    assert "Imported from" in dossier(desk)


@pytest.mark.tampers
def test_an_erased_reason_is_told_from_a_missing_one(desk):
    desk.open()
    desk.redact(event=desk.force_close(reason="secret").version)
    assert [row.reason for row in desk.report("interventions")] == ["[erased]", "private"]
    with database(desk.home) as db:
        db.execute("DELETE FROM texts WHERE body = 'private'")
    assert desk.report("interventions")[1].reason.startswith("[missing")


def test_periods_include_both_ends_and_pages_join_up(desk):
    desk.open()
    for words in "abc":
        desk.do(commands.Interject, content=words)
    rows = desk.report("interventions")
    assert desk.report("interventions", since=rows[0].at, until=rows[-1].at[:10]) == rows
    assert desk.report("interventions", until="2001-01-01") == []
    first, token = page(desk.client, ReportInterventions, PageOfPeriod(limit=1))
    rest, end = page(desk.client, ReportInterventions, PageOfPeriod(limit=2, page_token=token))
    assert (first + rest, end) == (rows, None)
    assert desk.redact(event=rows[0].seq).scrub == "done"  # a page leaves no reader behind
    with pytest.raises(InvalidInput):
        desk.report("usage", since="2002-01-01", until="2001-01-01")


@pytest.mark.tampers
def test_a_damaged_row_is_refused_not_skipped(desk):
    desk.open()
    desk.say("Wind", model="m")
    assert desk.report("usage")
    with database(desk.home) as db:
        db.execute("UPDATE report_totals SET doc = '{'")
    with pytest.raises(Damaged):
        desk.report("usage", since="2001-01-01")


@pytest.mark.parametrize("space", ["", "  ", "\n", "\u3000", "\ufeff"])
def test_no_cell_is_a_formula(space):
    for start in "=+-@\t\r\uff1d\uff0b\uff0d\uff20":
        assert defuse(f"{space}{start}1").startswith("'")
    assert defuse("a=1\x1b") == "a=1\\x1b"


def test_numbers_stay_numbers_and_json_stays_exact(desk):
    desk.open()
    desk.say("Wind", model="=1", input_tokens=5)
    rows = desk.report("usage")
    lines = csv_pieces(UsageLine.model_fields, rows)
    [row] = csv.DictReader(lines, quoting=csv.QUOTE_NONNUMERIC)
    assert (row["model"], row["input_tokens"], row["cost"]) == ("'=1", 5, "")
    for count in range(3):
        printed = json.loads("".join(json_pieces(rows * count)))
        assert [row["model"] for row in printed["rows"]] == ["=1"] * count


def test_hostile_text_stays_inert_in_a_dossier(desk):
    desk.open(topic=HOSTILE)
    desk.say("Wind", HOSTILE)
    desk.do(commands.CloseDebate, synthesis=HOSTILE)
    desk.force_close(reason=HOSTILE)
    html, tags, parser = dossier(desk), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    assert not {tag for tag, _ in tags} & {"script", "img", "link"}
    assert all(given.get("href", "#").startswith("#") for _, given in tags)
    assert not set(html) & {"\x1b", "\u202e"}
    assert all(part in html for part in ("{{ 7*7 }}", "default-src 'none'", "Intact"))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE texts SET body = 'Forged.' WHERE body = 'Some words.'",
        "UPDATE events SET hash = 'x' WHERE originator_version = 2",
        "DELETE FROM states",
    ],
)
@pytest.mark.tampers
def test_a_dossier_reports_damage(desk, damage):
    with pytest.raises(NotFound):
        dossier(desk)
    desk.open()
    desk.say("Wind")
    with database(desk.home, tampering=True) as db:
        db.execute(damage)
    html = dossier(desk)
    assert "Verification failed" in html
    assert str(desk.verify("d").problems[0]).replace("'", "&#39;") in html
    assert "Intact" not in html
    assert "Forged." not in html


@pytest.mark.parametrize(
    ("shape", "votes", "dissenters"),
    [
        ({"protocol": "dialectic"}, {"Wind": "oppose"}, ["Wind"]),
        ({"protocol": "dialectic"}, {"Wall": "conditional"}, ["Wall"]),
        ({"options": ["A", "B", "C"]}, dict(zip(MEMBERS, "AABBC", strict=True)), []),
    ],
)
def test_a_stalemate_has_the_same_dissenters_everywhere(desk, server, shape, votes, dissenters):
    server.script = lambda request: sensible(request, votes.get(request.seat, "support"))
    debate = desk.ask(**shape)
    assert debate.status == "stalemate"
    assert [dissent.seat for dissent in debate.decision.minority_report] == dissenters
    assert desk.report("decisions")[0].dissenters == dissenters
    assert [row.seat for row in desk.report("agreement") if row.dissented] == dissenters


def test_a_fork_counts_revotes_from_the_first_ballot_that_its_own_model_cast(desk, server):
    server.script = lambda request: sensible(request, "oppose")
    desk.ask(protocol="dialectic")
    first = desk.show().ballots[0].seq
    desk.execute(ForkDebate(id="d", at=first, new_id="again"))
    (wind,) = (row for row in desk.report("agreement") if row.seat == "Wind")
    assert (wind.ballots, wind.revoted, wind.changed) == (2, 2, 0)


def test_a_fork_is_marked_and_its_copies_are_not_counted_again(desk, server):
    def script(request):
        return sensible(request, "oppose" if request.form == "proposal" else "support")

    server.script = script
    debate = desk.ask()
    desk.execute(ForkDebate(id="d", at=debate.transcript[9].seq, new_id="fork"))
    origin, fork = sorted(desk.report("decisions"), key=lambda row: row.id)
    assert (origin.marks, fork.marks, fork.forked_from) == ([], ["forked"], "d")
    (usage,) = desk.report("usage")
    assert usage.calls == len(server.requests)
    assert {(row.ballots, row.changed) for row in desk.report("agreement")} == {(2, 2)}
    dossier = export(desk.client, ExportDebate(id="fork", format="html")).content
    assert (debate.stream in dossier, "(claimed)" in dossier) == (True, False)
    assert dossier.count(">copied<") == desk.show("fork").forked.seq - 1


def test_a_withdrawn_or_deleted_decision_is_marked(desk, moothall):
    streams = {name: desk.ask(id=name).stream for name in ("withdrawn", "deleted")}
    desk.force_close(id="withdrawn")
    desk.do(commands.DeleteDebate, id="deleted", reason="unwanted")
    assert [row.marks for row in desk.report("decisions")] == [["withdrawn"]]
    assert "go, withdrawn" in moothall("report", "decisions", COLUMNS="200").stdout
    for mark, stream in streams.items():
        dossier = export(desk.client, ExportDebate(id=stream, format="html")).content
        assert f"<small>{mark}</small>" in dossier
