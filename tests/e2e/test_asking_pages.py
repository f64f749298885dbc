"""The form for a new debate: what is wanted, its files, its cost, and following another."""

import html
import re

import pytest
from playwright.sync_api import expect

from moothall.application.messages.commands import Ask
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ListDebates
from support.api import bearer
from support.desk import QUESTION
from support.model_server import wait_until
from support.organisation import with_key, workspaces
from support.pages import visitor, words
from support.scripts import DIFF, finding

NOTES = {"name": "notes: café.txt", "mimeType": "text/plain", "buffer": b"Plain words. " * 4000}


@pytest.fixture
def priced(monkeypatch, isolated):
    prices = '{"openai:priced": {"input": 2, "output": 8, "currency": "USD"}}'
    monkeypatch.setenv("MOOTHALL_PRICES", prices)


def debates(desk):
    return [desk.show(each.stream) for each in desk.query(ListDebates).debates]


@pytest.mark.parametrize(
    ("fields", "protocol", "options"),
    [
        ({"protocol": "decide"}, "council", []),
        ({"protocol": "choose", "options": "Tea\nCoffee"}, "council", ["Tea", "Coffee"]),
        ({"protocol": "council", "options": "Tea\nCoffee"}, "council", ["Tea", "Coffee"]),
    ],
)
def test_what_is_wanted_picks_the_protocol(desk, fields, protocol, options):
    with visitor(desk) as client:
        words(client.post("/new", data={"topic": QUESTION, "model": "offline", **fields}))
    assert [(each.protocol, each.options) for each in debates(desk)] == [(protocol, options)]


def test_the_estimate_says_what_is_known_and_calls_nobody(priced, desk, server):
    ask = parse(Ask, topic=QUESTION, models=["openai:priced"])
    cost = desk.query(EstimateDebate, ask=ask).cost
    with visitor(desk) as client:

        def estimate(**fields):
            return words(client.post("/new", data={"topic": QUESTION, "draft": "1", **fields}))

        assert f"About {cost:.4f} USD" in estimate(model="openai:priced")
        assert "The cost is unknown. No price is known for openai:m." in estimate(model="openai:m")
        mixed = estimate(model="openai:priced", **{"council-chair": "openai:m"})
        assert re.search(r"unknown, but at least [\d.]+ USD. No price is known for openai:m", mixed)
        assert "No cost" in estimate(model="offline")
        assert "No cost" in estimate(model="human")
        assert "No estimate yet. A review needs" in estimate(protocol="review")
    assert (server.requests, debates(desk)) == ([], [])


def test_a_follow_up_stays_in_its_workspace_and_is_hidden_from_others(desk):
    workspaces(desk, "legal", "sales")
    desk.ask(models=["offline"], workspace="legal")
    admin, outsider = with_key(desk, "admin", scope="admin"), with_key(desk, "sam", "sales")
    earlier = desk.show()
    form = {"topic": "Which queue?", "model": "offline", "follows": earlier.stream}
    with visitor(desk) as client:
        client.headers.update(bearer(outsider.credential))
        words(client.get("/new?follows=d"), 404)
        for extra in ({}, {"draft": "1"}, {"estimate": "1"}):
            refused = client.post("/new", data=form | extra)
            assert "There is no debate" in words(refused, 400)
            assert ("Which queue?" in refused.text, earlier.title in refused.text) == (True, False)

        client.headers.update(bearer(admin.credential))
        page = client.get("/new?follows=d")
        assert f"This follows {earlier.title}" in words(page)
        assert f'name="follows" value="{earlier.stream}"' in html.unescape(page.text)
        assert 'name="workspace"' not in page.text
        words(client.post("/new", data=form))
    later, _ = debates(desk)
    assert (later.follows, later.workspace) == (earlier.stream, "legal")


def test_the_estimate_follows_the_form(priced, desk, api, open_tab):
    page = open_tab(api.origin).page
    estimate = page.locator("#estimate")
    page.goto("/")
    page.get_by_label("What needs deciding?").fill("Tea or coffee?")
    expect(estimate).to_contain_text("From 5 to 21 calls")
    page.get_by_role("button", name="Choose among options").click()
    expect(page.get_by_role("radio", name="Choose")).to_be_checked()
    expect(page.get_by_label("Question", exact=True)).to_have_value("Tea or coffee?")
    expect(page.get_by_label("Options", exact=True)).to_be_visible()
    page.get_by_role("radio", name="Review").check()
    expect(page.get_by_label("Options", exact=True)).to_be_hidden()
    expect(page.get_by_role("combobox", name="Security")).to_be_visible()
    expect(page.get_by_role("combobox", name="Skeptic")).to_be_hidden()
    expect(estimate).to_contain_text("No estimate yet")
    page.get_by_label("Main model", exact=True).fill("openai:priced")
    page.get_by_label("Files").set_input_files(NOTES)
    expect(estimate).to_contain_text(re.compile(r"About [\d.]+ USD"))
    assert debates(desk) == []


def test_without_javascript_files_outlast_an_estimate_and_a_refusal(priced, desk, api, open_tab):
    tab = open_tab(api.origin, java_script_enabled=False)
    tab.allow(400)
    page = tab.page
    page.goto("/new")
    page.get_by_role("radio", name="Choose").check()
    page.get_by_label("Question", exact=True).fill("Tea or coffee?")
    page.get_by_label("Main model", exact=True).fill("openai:priced")
    page.get_by_label("Files").set_input_files([NOTES, NOTES | {"name": "unwanted.txt"}])
    page.get_by_role("button", name="Update the estimate").click()
    expect(page.locator("#estimate")).to_contain_text(re.compile(r"About [\d.]+ USD"))
    page.get_by_label("unwanted.txt").uncheck()
    page.get_by_role("button", name="Start the debate").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing to choose from")
    page.get_by_label("Options", exact=True).fill("Tea\nCoffee")
    page.get_by_role("button", name="Start the debate").click()
    expect(page).to_have_url(re.compile("/debates/"))
    (debate,) = debates(desk)
    assert [document.name for document in debate.context] == [NOTES["name"]]


@pytest.mark.parametrize(
    ("topic", "answered"),
    [("Move billing to Postgres by June.", False), ("How do we shard the orders", True)],
)
def test_a_proposal_that_is_to_be_decided_is_voted_on_as_it_stands(desk, topic, answered):
    with visitor(desk) as client:
        words(client.post("/new", data={"topic": topic, "model": "offline", "protocol": "decide"}))
        wait_until(lambda: debates(desk)[0].outcome)
    assert (debates(desk)[0].outcome == "answered") == answered


def test_a_persons_finding_with_a_mistyped_quotation_is_refused_and_not_set_aside(desk):
    desk.ask(
        "Review.",
        id="d",
        protocol="review",
        models=["offline"],
        context=[DIFF],
        seats={"security": "human"},
    )
    typed = {
        "seat": "security",
        "lists_findings": "1",
        "problem-1": "Unsafe.",
        "severity-1": "blocker",
    }
    with visitor(desk) as client:
        refused = client.post("/debates/d/turn", data=typed | {"quote-1": "os.sytsem("})
        assert (refused.status_code, "quotation of finding 1" in refused.text) == (400, True)
        words(client.post("/debates/d/turn", data=typed | {"quote-1": finding()["quote"]}))
    assert "- blocker: Unsafe." in [turn.content for turn in desk.show().transcript]
