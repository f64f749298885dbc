"""What a reader of the command line and of the dossier is shown, and in what order."""

import json
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.text import Text

from moothall.adapters.cli.main import main
from moothall.adapters.formats.export import ExportDebate, export
from moothall.adapters.formats.finding_lines import FindingLines
from moothall.application.messages.commands import CloseDebate
from support.command_line import ROOT
from support.desk import QUESTION
from support.model_server import error, sensible
from support.scripts import DIFF, answering, finding, reviewing

LONG_ID = "a-rather-long-id-" + "x" * 33
MEMBERS = ("member-1", "member-2", "member-3")


@pytest.fixture
def printed(desk, monkeypatch, capfd):
    """Runs a command in this process: as if on a terminal, if it is given `columns`."""
    monkeypatch.setenv("MOOTHALL_HOME", str(desk.home))
    monkeypatch.setattr("moothall.adapters.bootstrap.log_to_stderr", lambda level: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # or `ask` would keep this process's

    def run(*arguments, columns=None, expect=0, stream="out"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["moothall", *arguments])
            patch.delenv("COLUMNS", raising=False)
            if columns:
                for name, value in (("COLUMNS", columns), ("FORCE_COLOR", 1), ("TERM", "xterm")):
                    patch.setenv(name, str(value))
            with pytest.raises(SystemExit) as ended:
                main()
        assert (ended.value.code or 0) == expect
        return Text.from_ansi(getattr(capfd.readouterr(), stream)).plain

    return run


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def exported(desk, format_):
    return export(desk.client, ExportDebate(id="d", format=format_)).content


def review(desk, server, *findings):
    server.script = reviewing({"security": list(findings)})
    return desk.ask("Review this", protocol="review", context=[DIFF])


def test_the_answer_its_conditions_and_the_absent_come_first(desk, server, printed):
    def script(request):
        if request.seat == "cost_roi":
            return error(401)
        return sensible(request, "conditional" if request.seat == "skeptic" else "support")

    server.script = script
    for command in (("ask", QUESTION, "--id", "d"), ("show", "d")):
        lead, rest = printed(*command).split("\u256f")
        assert in_order(lead, " GO ", "Conditions", "Absent", "cost_roi (openai:", "Summary")
        assert in_order(rest, "Why", "Votes", "--follows d", "hindsight d right|wrong")


def test_markdown_is_rendered_only_on_a_terminal(desk, printed):
    desk.open()
    desk.say("A", "# Votes\n**Bold** [site](https://a.invalid)")
    assert "  \u00a7 Votes\n\n  Bold site (https://a.invalid)" in printed("show", "d", columns=80)
    assert "  # Votes\n  **Bold** [site](https://a.invalid)" in printed("show", "d")


def test_the_decision_alone(desk, printed):
    desk.open(id="open")
    assert "no decision" in printed("show", "open", "--decision", expect=3, stream="err")
    debate = desk.ask()
    alone = printed("show", "d", "--decision")
    assert ("Votes" in alone, "0. " in alone, "moothall" in alone) == (True, False, False)
    as_json = json.loads(printed("show", "d", "--decision", "--json"))
    assert as_json == debate.decision.model_dump(mode="json")


def test_only_the_steps_that_are_open_are_offered(printed):
    printed("workspaces", "create", "legal")
    printed("workspaces", "policy", "legal", "--approvals", "1")
    asked = printed("ask", QUESTION, "--model", "offline", "--workspace", "legal", "--id", "d")
    assert in_order(asked, "moothall sign-off d", "--follows d", "moothall hindsight d")
    printed("sign-off", "d", "reject")
    printed("hindsight", "d", "wrong")
    assert not re.search("moothall (sign-off|hindsight)", printed("show", "d"))


def test_a_finding_stands_beside_its_lines(desk, server, printed):
    review(desk, server, finding(), finding(quote="made up"))
    shown = printed("show", "d", "--decision")
    assert in_order(shown, "unescaped", "  40 \u2502", "> 41 \u2502 +    query", "  43 \u2502")
    assert in_order(shown, "Set aside", "\u2502 made up")
    assert "<span>41</span><mark>+    query" in exported(desk, "html")


@pytest.mark.parametrize(
    ("quote", "marked"),
    [
        ('db.run("SELECT * FROM orders WHERE name = ?", name)', [""]),
        ("SELECT * FROM orders", ["41"]),
        ("db.run(query)\nlog(rows)", ["42", "43"]),
        ("name(x)", [""]),
        ("return rows", ["44"]),
    ],
)
def test_the_quoted_lines_are_the_ones_marked(desk, server, quote, marked):
    debate = review(desk, server, finding(quote=quote))
    (found,) = debate.decision.findings or debate.decision.set_aside_findings
    assert [line.number for line in FindingLines(debate).of(found) if line.quoted] == marked


def test_an_erased_document_is_not_shown_beside_its_findings(desk, server, printed):
    review(desk, server, finding())
    desk.redact(document=0)
    assert "log(rows)" not in printed("show", "d") + exported(desk, "html")


def test_the_answers_to_an_open_question_have_their_ranks(desk, server, printed):
    server.script = answering(dict(zip(MEMBERS, ("Oslo", "Bergen", "Bergen"), strict=True)))
    desk.ask("Which city?", protocol="answer")
    lead, ranks = printed("show", "d", "--decision").split("Answers by rank")
    assert in_order(lead, "\u258c Bergen", "ANSWERED")
    assert in_order(ranks, "1. member-2  Bergen", ". member-1  Oslo", "Working by <member-1>")


def test_each_row_of_a_table_has_one_line(desk, printed):
    desk.ask(id="short")
    desk.ask("Should we \u4e2d\u6587 " + "wait and " * 20, id=LONG_ID)
    printed("holds", "place", LONG_ID, "--reason", "A dispute\nover the lease " * 9)
    desk.open(id="closed-" + "y" * 33)
    desk.force_close(id="closed-" + "y" * 33, reason="It was asked twice. " * 9)
    tables = {
        ("list",): 3,
        ("holds", "list"): 1,
        ("report", "decisions"): 2,
        ("report", "interventions"): 1,
        ("log", LONG_ID): desk.show(LONG_ID).version,
        ("protocols",): 11,
    }
    for command, rows in tables.items():
        lines = printed(*command, columns=80).splitlines()
        assert (len(lines), max(map(cell_len, lines)) <= 80) == (rows + 1, True), lines
        assert len(printed(*command).splitlines()) == rows + 1
    *_, long, short = printed("list", columns=80).splitlines()
    assert re.match(f"{LONG_ID}  decided.* Should we", long)
    assert re.match("short .* council +decided: go +Should we move", short)
    assert QUESTION in printed("list")


def test_only_the_same_question_was_asked_before(printed):
    def hint(topic, *flags):
        return printed("ask", topic, "--model", "offline", *flags, stream="err").split(":")[0]

    hint("Should we move the audit log to a queue?")
    assert hint("should we move the audit log to a queue") == "Asked before"
    assert hint("Should we move the billing log to a queue?") == "Related"
    assert hint("Should we not move the audit log to a queue?") == "Related"
    hint("Which broker?", "--option", "Redis", "--option", "Kafka")
    assert hint("Which broker?", "--option", "Kafka", "--option", "Redis") == "Asked before"
    assert hint("Which broker?", "--option", "SQS", "--option", "Redis") == "Related"


def test_the_dossier_has_the_reasons_and_the_context_and_renders_markdown(desk, server):
    record = {"why": ["It **pays** back."], "rationale": "See [this](https://a.invalid)."}
    server.script = lambda request: sensible(request) | record if request.form == "record" else None
    desk.ask(context=["Rent is <b>1,200</b>."])
    html = exported(desk, "html")
    assert in_order(html, "Reasons", "It <strong>pays</strong>", "this (https://a.invalid)")
    assert in_order(html, 'id="context"', "Rent is &lt;b&gt;1,200")


@pytest.mark.parametrize("words", ["# H", "H\n===", "### H", "<h1>H</h1>", "a\n```\n# H"])
def test_a_speakers_heading_is_no_section_of_an_export(desk, words):
    desk.open()
    desk.say("A", words)
    desk.do(CloseDebate, synthesis=f"{words}\n\nDone.")
    for format_ in ("markdown", "adr"):
        html = MarkdownIt().render(exported(desk, format_))
        assert ("<h2>References" in html, re.search("<h[1-4]>H<", html)) == (True, None)


def test_the_demo_is_a_decision_an_answer_and_a_review_in_two_screens():
    make = ["make", "--silent", "--old-file=.venv/.ready", "demo"]
    shown = subprocess.run(make, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout
    assert in_order(shown, " GO ", "Answers by rank", "> 15 \u2502", "Intact: 3 debates")
    assert len(shown.splitlines()) <= 70
