"""Outcomes and votes through the CLI, the API, MCP and the dashboard."""

import pytest
from playwright.sync_api import expect

from support.desk import QUESTION
from support.model_server import error, sensible

REFUSAL = "Do not merge this pull request."
PEOPLE = {"members": ["Ann", "Bo", "Cy"]}


def test_the_terminal_leads_with_the_answer(moothall, server):
    server.script = lambda request: {"full_answer": REFUSAL, "short_answer": "Reject it"}
    printed = moothall("ask", "Review this pull request.", "--question", "Open").stdout
    assert printed.index("Reject it") < printed.index("ANSWERED") < printed.index(REFUSAL)
    assert " GO " not in printed
    assert "decided: answered" in moothall("list").stdout


@pytest.mark.parametrize(
    ("vote", "flags", "code"),
    [
        ("support", ["--require", "GO"], 0),
        ("oppose", ["--require", "go"], 5),
        ("conditional", ["--require", "go", "--require", "iterate"], 0),
        ("Redis", ["--option", "Redis", "--option", "Kafka", "--require", "kafka"], 5),
        ("Kafka", ["--option", "Redis", "--option", "Kafka", "--require", "kafka"], 0),
    ],
)
def test_require_is_a_gate(moothall, server, vote, flags, code):
    server.script = lambda request: sensible(request, vote)
    assert moothall.json("ask", QUESTION, *flags, expect=code)["status"] == "decided"


def test_the_gate_never_passes_on_offline_rules_a_typo_or_a_failed_run(moothall, server):
    offline = moothall("ask", QUESTION, "--model", "offline", "--require", "go", expect=5)
    assert (" GO " in offline.stdout, "offline" in offline.stderr) == (True, True)
    assert "one of: go" in moothall("ask", QUESTION, "--require", "yes", expect=2).stderr
    for protocol in ("dialectic", "speed"):
        moothall("ask", QUESTION, "--protocol", protocol, "--require", "go", expect=2)
    assert server.requests == []
    server.script = lambda request: error(401)
    moothall("ask", QUESTION, "--id", "d", "--require", "go", expect=3)
    server.script = lambda request: sensible(request, "oppose")
    moothall("resume", "d", "--require", "go", expect=5)


def test_a_vote_is_a_field_in_the_cli_and_the_api(desk, moothall, api):
    desk.open("committee", roles=PEOPLE, opening="Well?")
    moothall("say", "d", "Ann", "--vote", "support", "Assuming the worst, we gain.")
    assert api("SubmitTurn", id="d", seat="Bo", vote="oppose")["voted"]
    assert "not counted" in moothall("say", "d", "Cyy", "I vote yes.").stderr
    assert "has not voted" in api("SubmitTurn", id="d", seat="Cy", content="Hm.")["not_counted"]
    assert desk.show().standing_votes == {"Ann": "support", "Bo": "oppose"}


def test_an_mcp_committees_count_is_the_logs(mcp, desk):
    mcp("convene", topic="Which?", members=PEOPLE["members"], brief="?", decision_type="vote")
    mcp("add_turn", role="Ann", content="Postgres")
    mcp("add_turn", role="Bo", content="MySQL lacks JSONB.", vote="postgres")
    assert "not counted" in mcp("add_turn", role="Cyy", content="MySQL")["not_counted"]
    mcp("add_turn", role="Cy", content="MySQL")
    mcp("close_debate", synthesis="Settled.")
    state = mcp("get_debate")
    assert (state["outcome"], state["committee_metadata"]["decision"]) == ("Postgres", "postgres")
    assert desk.show(state["thread_id"]).decision.tally == {"Postgres": 2, "MySQL": 1}


def test_mcp_says_that_a_decision_was_stop_or_was_withdrawn(server, mcp):
    server.script = lambda request: sensible(request, "oppose")
    for name in ("stands", "gone"):
        mcp("ask", question=QUESTION, thread_id=name)
    mcp("force_close_debate", thread_id="gone", reason="A mistake.")
    assert mcp("get_debate", thread_id="stands")["outcome"] == "stop"
    assert mcp("get_debate", thread_id="gone")["withdrawn"]
    hits = mcp("search_decisions", query="queue")["results"]
    assert [
        (hit["thread_id"], hit["status"], hit["outcome"], hit["withdrawn"]) for hit in hits
    ] == [
        ("stands", "synthesis", "stop", False),
        ("gone", "force_closed", "stop", True),
    ]


def test_a_clicked_vote_is_the_vote(desk, api, open_tab):
    cases = {
        "support": ([], "Assuming the worst, we still come out ahead."),
        "Postgres": (["Postgres", "MySQL"], "We need JSONB, which MySQL does not support."),
    }
    for vote, (options, _) in cases.items():
        seats = {"Ann": "human", "Bo": "openai:m"}
        desk.ask(
            id=vote, protocol="committee", roles={"members": [*seats]}, seats=seats, options=options
        )
        desk.say("Ann", "A first view.", id=vote)
    page = open_tab(api.origin).page
    for vote, (_, words) in cases.items():
        page.goto(f"/debates/{vote}")
        page.get_by_role("radio", name=vote, exact=True).check()
        page.get_by_label("Reasons").fill(words)
        with page.expect_navigation():
            page.get_by_role("button", name="Vote", exact=True).click()
        ballot = next(b for b in desk.show(vote).ballots if (b.seat, b.opening) == ("Ann", False))
        assert (ballot.vote, ballot.reasons) == (vote, [words])


def test_the_dashboard_shows_a_rejection_and_an_uncounted_turn_as_such(desk, api, open_tab):
    desk.ask(protocol="raci", seats={"accountable": "human"})
    desk.say("accountable", "NO-GO. I do not sign this off.")
    desk.resume()
    desk.open("committee", id="c", roles=PEOPLE, opening="Well?")
    desk.say("Anne", "I vote yes.", id="c")
    page = open_tab(api.origin).page
    page.goto("/discussions")
    expect(page.locator("main .bad", has_text="stop")).to_have_count(1)
    expect(page.locator("main .good")).to_have_count(0)
    page.goto("/debates/c")
    expect(page.locator("main")).to_contain_text("Anne has no vote here")
