"""Home, the form and a debate's page, as a person uses them in Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect

from moothall.application.messages import commands
from moothall.application.messages.api_keys import RevokeApiKey
from moothall.application.messages.caller import Caller
from support.access import make_keys
from support.desk import ACTOR
from support.model_server import HANG, PATIENCE, error, wait_until


@pytest.fixture
def tab(api, open_tab):
    return open_tab(api.origin, permissions=["clipboard-read", "clipboard-write"])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_moderated_debate_streams_survives_a_reload_stops_and_is_redacted(api, server, tab):
    allowed, page = threading.Semaphore(0), tab.page

    def script(request):
        number = len(server.requests)
        if number > 4:
            return HANG
        allowed.acquire(timeout=PATIENCE)
        return f"**Point {number}**\n\n```\nrun {number}\n```"

    server.script = script
    api("AgentService/AddAgent", name="Ada", model="openai:m")
    page.goto("/")
    page.get_by_label("What needs deciding?").fill("Tabs or spaces?")
    press(page, "More options…")
    page.get_by_text("Other protocols").click()
    page.get_by_label("Round-robin").check()
    page.locator("#round-robin-debater-1").select_option("Ada")
    page.get_by_label("Moderator").select_option("Main model")
    page.get_by_label("Rounds", exact=True).fill("2")
    press(page, "Start the debate")

    turns, now = page.locator(".entry.turn"), page.locator("#now")
    expect(page.locator("h1")).to_have_text(re.compile("Tabs or spaces"))
    expect(now).to_contain_text("moderator is speaking")
    allowed.release()
    expect(page.locator(".moderating strong")).to_have_text("Point 1")
    expect(now).to_contain_text("Ada is speaking")
    allowed.release()
    expect(turns.nth(1)).to_contain_text(re.compile(r"openai:m · [\d,]+ ms · 18 tokens"))
    page.reload()
    allowed.release(2)
    expect(turns.locator("strong")).to_have_text([f"Point {n}" for n in (1, 2, 3, 4)])
    turns.last.get_by_role("button", name="Copy").click()
    expect(turns.last.get_by_role("button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "run 4\n"

    wait_until(lambda: len(server.requests) == 5)
    address = page.url
    watcher = tab.context.new_page()
    watcher.goto(address)
    follow(page, "Stop")
    press(page, "Stop the debate")
    assert server.requests[-1].hung_up.wait(PATIENCE)
    expect(watcher.locator("#lead")).to_contain_text("Stopped by anonymous")
    follow(page, "Redact turn 1")
    page.get_by_label("Reason").fill("private")
    press(page, "Erase for good")
    follow(page, "Back to the debate")
    for each in (page, watcher):
        expect(each.locator(".entry.turn").nth(1)).to_contain_text("This turn was erased.")
        assert "Point 2" not in each.content()
    assert api("Verify")["ok"]


def test_new_turns_leave_scroll_focus_and_half_typed_text_alone(desk, tab):
    desk.open("fixed")
    seats = iter(["Wind", "Wall", "Door"] * 20)
    for _ in range(48):
        desk.say(next(seats))
    page = tab.page
    page.goto("/debates/d")

    def stays_put(element):
        before, count = element.bounding_box()["y"], page.locator(".entry").count()
        desk.say(next(seats), "Long\n\n" * 10)
        expect(page.locator(".entry")).to_have_count(count + 1)
        assert element.bounding_box()["y"] == pytest.approx(before, abs=2)

    reading = page.locator(".entry").nth(20)
    reading.scroll_into_view_if_needed()
    stays_put(reading)
    words = page.get_by_label("Your words")
    words.fill("Half a thought")
    page.keyboard.press("ArrowLeft")
    stays_put(words)
    stays_put(words)  # this one is past the size of a page
    page.keyboard.type("!")
    expect(words).to_have_value("Half a though!t")
    desk.do(commands.CloseDebate, synthesis="That is all.")
    expect(page.locator("#decision")).to_contain_text("That is all.")
    expect(words).to_have_value("Half a though!t")


def test_by_keyboard_alone_one_signs_in_asks_votes_and_signs_out(desk, tab):
    keys, page = make_keys(desk), tab.page
    tab.allow(400, 401)

    def reach(target):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail("Tab never reaches it")

    def enter(target, text=""):
        reach(target)
        page.keyboard.type(text)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto("/new")
    enter(page.get_by_label("API key"), "mh_wrong")
    expect(page.get_by_role("alert")).to_contain_text("not known")
    enter(page.get_by_label("API key"), keys["write"])
    assert page.evaluate("document.cookie") == ""
    reach(page.get_by_text("Other protocols"))
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+Tab")
    for _ in ("choose", "answer", "review", "dialectic"):
        page.keyboard.press("ArrowDown")
    reach(page.locator("#dialectic-Wall"))
    page.keyboard.press("ArrowDown")
    reach(page.get_by_label("Question", exact=True))
    page.keyboard.type("Should we ship it?")
    enter(page.get_by_role("button", name="Start the debate"))
    reach(page.get_by_label("Your words"))
    page.keyboard.type("It is untested.")
    enter(page.get_by_role("button", name="Speak"))
    reach(page.get_by_role("radio", name="support"))
    page.keyboard.press("Space")
    reach(page.get_by_role("button", name="Vote"))
    page.keyboard.press("Enter")
    expect(page.locator("#decision .answer")).to_have_text("Words of rooD.")
    enter(page.get_by_role("button", name="Sign out"))
    expect(page.get_by_role("heading")).to_have_text("Sign in")
    assert tab.context.cookies() == []


def test_a_list_in_use_drops_an_erased_topic_and_keeps_the_focus(api, tab):
    for name in ("kept", "gone"):
        api("OpenDebate", id=name, topic=f"Topic {name}")
    page = tab.page
    page.goto("/discussions")
    page.get_by_role("link", name="Topic kept").focus()
    api("DeleteDebate", id="gone", reason="Private")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("Topic gone")).to_have_count(0)
    expect(page.get_by_role("link", name="Topic kept")).to_be_focused()


def test_revoking_a_key_ends_an_open_page(desk, tab):
    keys, page = make_keys(desk), tab.page
    tab.allow(401)
    desk.open()
    page.goto("/debates/d")
    page.get_by_label("API key").fill(keys["read"])
    press(page, "Sign in")
    expect(page.locator("#now")).to_be_visible()
    desk.say("Wind", "Before.")
    expect(page.locator(".entry")).to_contain_text("Before.")
    desk.services.api_keys.revoke(RevokeApiKey(name="read"), Caller(ACTOR))
    desk.say("Wall")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")


def test_markup_in_a_topic_a_turn_or_a_name_stays_inert(api, server, tab):
    name = "<script>alert(1)</script>"
    hostile = (
        f"Bait {name} <img src=x onerror=alert(2)> [run](javascript:alert(3)) "
        "<javascript:alert(4)> "
        f'[data](data:text/html,x) ![pixel]({server.origin}/pixel.png) "><svg onload=alert(5)>'
        "\n\n| a |\n| -: |\n| b |"
    )
    go, page = threading.Event(), tab.page
    server.script = lambda request: go.wait(PATIENCE) and hostile
    api("AgentService/AddAgent", name=name, model="openai:m")

    def inert():
        expect(page.locator("main")).to_contain_text(name)
        assert page.locator("main :is(script, img, svg, [onerror], [style])").count() == 0
        for link in page.locator("main a").all():
            assert link.get_attribute("href").startswith(("/", "#", server.origin))

    page.goto("/new")
    inert()
    page.get_by_label("Question", exact=True).fill(hostile)
    page.get_by_text("Other protocols").click()
    page.get_by_label("Round-robin").check()
    page.locator("#round-robin-debater-1").select_option(name)
    page.get_by_label("Rounds", exact=True).fill("1")
    press(page, "Start the debate")
    expect(page.locator("#now")).to_contain_text(f"{name} is speaking")
    go.set()
    expect(page.locator("#decision")).to_contain_text("<img src=x onerror=alert(2)>")
    inert()
    for path in (page.url, f"{page.url}/delete", "/", "/discussions", "/search?q=Bait"):
        page.goto(path)
        inert()


def test_without_javascript_one_asks_resumes_retries_and_deletes(api, server, open_tab):
    page = open_tab(
        api.origin, java_script_enabled=False, viewport={"width": 360, "height": 700}
    ).page

    def reload_when(status):
        wait_until(lambda: api("ListDebates")["debates"][0]["status"] == status)
        page.reload()

    server.script = lambda request: error(401, "wrong key")
    page.goto("/")
    page.get_by_label("What needs deciding?").fill("Should we ship it?")
    press(page, "Ask the council")
    reload_when("paused")
    expect(page.locator(".entry.failure")).to_have_count(5)
    server.script = lambda request: None
    press(page, "Resume")
    reload_when("decided")
    expect(page.locator(".votes tbody tr")).to_have_count(5)

    server.script = lambda request: error(401, "wrong key")
    api("Ask", id="r", topic="Tabs?", protocol="round-robin", rounds=1)
    server.script = lambda request: None
    page.goto("/debates/r")
    page.get_by_role("button", name="Retry").first.click()
    reload_when("decided")
    expect(page.locator(".entry.turn").first).to_contain_text("Words of 1-retabed.")

    follow(page, "Debates")
    page.get_by_role("link", name="Delete").first.click()
    press(page, "Delete for good")
    follow(page, "Back to the debates")
    expect(page.locator("tbody tr")).to_have_count(1)


def test_on_a_phone_no_page_tab_or_vote_is_cut_off(desk, api, open_tab):
    options = ["PostgreSQL with unlogged tables", "Redis"]
    desk.ask("Which store?", models=["offline"], options=options)
    page = open_tab(api.origin, viewport={"width": 375, "height": 700}).page
    cut_off = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML)"
    for path in ("/", "/new", "/discussions", "/debates/d", "/debates/d/audit", "/reports"):
        page.goto(path)
        assert page.locator("html, .tabs, .scroll").evaluate_all(cut_off) == [], path
