"""Taking part in a debate and watching it, in Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect

from moothall.application.messages import commands
from moothall.application.messages.api_keys import RevokeApiKey
from moothall.application.messages.caller import Caller
from support.access import make_keys
from support.desk import ACTOR, database
from support.model_server import PATIENCE, error, wait_until
from support.scripts import DIFF, answering, finding, reviewing
from support.wires import Said

PHONE = {"viewport": {"width": 320, "height": 640}}
SENTENCES = [
    "Keep PostgreSQL and use unlogged tables for the queue, accepting that a crash loses jobs",
    "Move the queue to Redis, and pay for a second service that somebody must look after",
]


@pytest.fixture
def tab(api, open_tab):
    return open_tab(api.origin, **PHONE)


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    press(page, "Sign in")


def test_a_draft_outlasts_an_interjection_a_reload_and_a_refusal_until_it_is_sent(desk, tab):
    desk.open(max_chars=20)
    tab.allow(400)
    page, words = tab.page, tab.page.get_by_label("Your words")
    page.goto("/debates/d")
    page.get_by_label("Speaker", exact=True).fill("Wall")
    words.fill("Half a thought, and too long")
    page.get_by_text("Interject", exact=True).click()
    page.get_by_label("What the speakers should know").fill("A fact.")
    press(page, "Add to the debate")
    expect(page.get_by_label("What the speakers should know")).to_have_value("")
    page.reload()
    expect(words).to_have_value("Half a thought, and too long")
    press(page, "Speak")
    expect(page.get_by_role("alert")).to_contain_text("limit of 20 characters")
    page.reload()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(words).to_have_value("Half a thought, and too long")
    words.fill("A whole thought")
    press(page, "Speak")
    expect(words).to_have_value("")
    words.fill("The next")
    page.reload()
    expect(words).to_have_value("The next")
    assert [(turn.seat, turn.content) for turn in desk.show().transcript] == [
        ("Wall", "A whole thought")
    ]


def test_a_draft_outlasts_its_session_and_is_left_to_nobody_else(desk, tab):
    keys, page, words = make_keys(desk), tab.page, tab.page.get_by_label("Your words")
    desk.open("fixed")
    tab.allow(401)
    page.goto("/debates/d")
    sign_in(page, keys["write"])
    words.fill("Mine")
    tab.context.clear_cookies()
    press(page, "Speak")
    sign_in(page, keys["write"])
    expect(words).to_have_value("Mine")

    desk.services.api_keys.revoke(RevokeApiKey(name="write"), Caller(ACTOR))
    expect(page.locator("main")).to_contain_text("Not sent")
    page.get_by_role("link", name="Sign in").click()
    sign_in(page, keys["admin"])
    expect(words).to_have_value("")

    words.fill("The admin's")
    press(page, "Sign out")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_committee_of_people_picks_seats_from_a_list_and_votes_by_button(desk, tab):
    page = tab.page
    for kind, topic, question in [("go_nogo", "Ship it?", None), ("vote", "Which one?", "open")]:
        roles = {"members": ["Ann", "Bo"], "decision_type": kind}
        desk.open("committee", topic, id=kind, roles=roles, opening="Well?", question=question)
        page.goto(f"/debates/{kind}")
        seats = page.get_by_label("Seat", exact=True)
        expect(seats.get_by_role("option")).to_have_text(["Chair (has no vote)", "Ann", "Bo"])
        vote = "Rust" if kind == "vote" else "oppose"
        if kind == "vote":
            page.get_by_label("Your vote").fill(vote)
        else:
            page.get_by_role("radio", name=vote).check()
        press(page, "Speak")
        expect(seats).to_have_value("Bo")
        page.get_by_role("radio", name=vote).check()
        assert fits(page)
        press(page, "Speak")
        assert desk.show(kind).standing_votes == {"Ann": vote, "Bo": vote}


def test_a_person_reviews_and_ranks_without_writing_json_or_a_formula(desk, api, server, tab):
    page = tab.page
    tab.allow(400)
    server.script = reviewing({"security": [finding()]})
    api(
        "Ask", id="r", topic="Review", protocol="review", context=[DIFF], seats={"clarity": "human"}
    )
    page.goto("/debates/r")
    page.get_by_label("Quote").first.fill("log(rows)")
    press(page, "Speak")
    expect(page.locator("#problem-1")).to_be_focused()
    expect(page.locator("#problem-1")).to_have_attribute("aria-invalid", "true")
    page.keyboard.type("Orders reach the log.")
    press(page, "Speak")
    for problem, verdict in [("Orders reach the log.", "confirm"), ("unescaped", "reject")]:
        page.locator(".finding", has_text=problem).get_by_role("radio", name=verdict).check()
    assert fits(page)
    press(page, "Vote")
    expect(page.locator("#decision .finding")).to_have_count(2)
    assert fits(page)
    found = desk.show("r").decision.findings
    assert [(each.line, each.rejected_by) for each in found] == [(41, ["clarity"]), (43, [])]

    server.script = answering({"member-1": "7", "member-2": "8"})
    seats = {"member-1": "openai:m", "member-2": "openai:m", "Ann": "human"}
    api("Ask", id="a", topic="What is 2 * 4?", protocol="answer", seats=seats)
    page.goto("/debates/a")
    for phase in ("answer", "critique", "revision"):
        expect(page.locator("#forms h3")).to_contain_text(phase)
        page.get_by_label("Your words").fill("I make it nine.")
        if phase != "critique":
            page.get_by_label("Short answer").fill("9")
        press(page, "Speak")
    page.get_by_label("Best answer").select_option("member-2")
    page.get_by_label("Place 2").select_option("member-1")
    press(page, "Vote")
    expect(page.locator(".answers > article")).to_have_count(3)
    assert desk.show("a").decision.votes["Ann"] == "member-2 > member-1"
    assert fits(page)
    page.set_viewport_size({"width": 1200, "height": 800})
    assert len({each.bounding_box()["y"] for each in page.locator(".answers > *").all()}) == 1


def test_options_that_are_sentences_are_each_written_once_across_the_table(desk, api, open_tab):
    desk.ask("Which store?", models=["offline"], options=SENTENCES)
    page = open_tab(api.origin, **PHONE).page
    page.goto("/debates/d")
    table = page.locator("#decision table")
    for sentence in SENTENCES:
        assert table.get_by_text(sentence).bounding_box()["width"] > 200
    assert max(map(len, page.locator(".badge").all_inner_texts())) < 15
    assert fits(page)


def test_sign_off_and_hindsight_are_one_step_from_the_heading(desk, tab):
    keys, page = make_keys(desk), tab.page
    desk.open()
    desk.do(commands.CloseDebate, synthesis="Move them.")
    tab.allow(401)
    page.goto("/debates/d")
    sign_in(page, keys["write"])
    for link, button in [("Sign off", "Approve"), ("Hindsight", "It was right")]:
        page.get_by_role("link", name=link).click()
        page.keyboard.type(f"For {link}.")
        press(page, button)
    debate = desk.show()
    notes = debate.decision.sign_off.signatures[0].note, debate.hindsight.note
    assert notes == ("For Sign off.", "For Hindsight.")


def test_reloading_the_answer_to_a_form_does_nothing(desk, tab):
    stream, page = desk.open().stream, tab.page
    desk.say("Wind")
    page.goto("/debates/d")
    page.get_by_role("link", name="Redact turn 0").click()
    for button in ("Erase for good", "Delete for good"):
        page.get_by_label("Reason").fill("private")
        press(page, button)
        said, version = page.locator("main").inner_text(), desk.show(stream).version
        page.reload()
        assert (page.locator("main").inner_text(), desk.show(stream).version) == (said, version)
        page.goto(f"/debates/{stream}/delete")

    page.goto("/retention")
    with page.expect_navigation():
        page.evaluate(
            """() => document.body.appendChild(Object.assign(document.createElement("form"),
            {method: "post", action: "/retention"})).submit()"""
        )
    assert page.reload().request.method == "GET"


def test_resume_names_the_seat_whose_agent_is_gone_and_takes_another(desk, api, server, tab):
    server.script = lambda request: error(401)
    api("AgentService/AddAgent", name="Ada", model="openai:m")
    api("Ask", id="d", topic="Tabs?", protocol="speed", seats={"Wind": "Ada"})
    wait_until(lambda: desk.show().status == "paused")
    api("AgentService/RemoveAgent", name="Ada")
    server.script, page = lambda request: None, tab.page
    tab.allow(400)
    page.goto("/debates/d")
    expect(page.locator("#forms")).to_contain_text(re.compile("Ada has been deleted.* for Wind."))
    press(page, "Resume")
    expect(page.get_by_label("Wind", exact=True)).to_have_attribute("aria-invalid", "true")
    assert fits(page)
    page.get_by_label("Wind", exact=True).fill("openai:other")
    press(page, "Resume")
    expect(page.locator("#decision")).to_be_visible()
    assert desk.show().transcript[0].model == "openai:other"


def test_words_are_shown_as_text_while_they_are_written_and_disturb_nothing(api, server, tab):
    begin, page = threading.Event(), tab.page
    written = "**One** <img src=x onerror=alert(1)>\n" * 8

    def script(request):
        begin.wait(PATIENCE)
        return Said(written, breaks="hangs") if request.seat == "Wall" else "Recorded."

    server.script = script
    api("OpenDebate", id="d", topic="Tabs?", protocol="speed", models=["openai:m"])
    page.goto("/debates/d")
    asked, typed = page.locator(".asked"), page.get_by_label("What the speakers should know")
    expect(asked.locator("b")).to_have_text("Wind")
    expect(asked.locator(".elapsed")).to_have_text(re.compile(r"^[1-9]\d* s"))
    page.get_by_text("Interject", exact=True).click()
    typed.fill("Half")
    place = typed.bounding_box()["y"]
    begin.set()
    expect(asked.locator(".words")).to_have_text(written)
    expect(asked.locator("b")).to_have_text(["Wall"])
    expect(page.locator(".entry")).to_contain_text(["Recorded."])
    page.keyboard.type("!")
    expect(typed).to_have_value("Half!")
    assert typed.bounding_box()["y"] == pytest.approx(place, abs=2)
    assert (asked.locator(".words p *").count(), fits(page)) == (0, True)
    api("ForceClose", id="d", reason="Enough")
    expect(asked).to_have_count(0)


@pytest.mark.tampers
def test_an_open_page_says_when_its_debate_is_deleted_or_damaged(desk, tab):
    page = tab.page
    tab.allow(500)
    desk.open(id="gone")
    page.goto("/debates/gone")
    desk.do(commands.DeleteDebate, id="gone", reason="private")
    expect(page.locator("#lead")).to_contain_text("This debate was deleted.")
    assert page.reload().status == 200

    desk.open()
    desk.say("Wind", "Sound.")
    page.goto("/debates/d")
    with database(desk.home, tampering=True) as connection:
        connection.execute("UPDATE texts SET body = 'Forged.' WHERE body = 'Sound.'")
    desk.do(commands.Interject, content="More.")
    page.locator("#damaged").get_by_role("link", name="Verify").click()
    expect(page.locator("#verify")).to_contain_text("Failed: the record is damaged")


def test_a_draft_says_so_when_someone_else_has_taken_its_turn(desk, tab):
    desk.open("fixed")
    page = tab.page
    page.goto("/debates/d")
    page.get_by_label("Your words").fill("For the wind")
    desk.say("Wind")
    expect(page.locator("form .notice")).to_contain_text("for another turn: Wind")
    expect(page.get_by_label("Your words")).to_have_value("For the wind")
