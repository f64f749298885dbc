"""Owned seats, sign-off, holds and workspaces, as people use them in Chromium."""

import pytest
from playwright.sync_api import expect

from moothall.application.messages import commands
from moothall.application.messages.workspaces import SetPolicy
from support.desk import QUESTION
from support.organisation import Member, with_key, workspaces

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.fixture
def keys(desk):
    workspaces(desk, "legal")
    Member(desk)(SetPolicy, workspace="legal", approvals=1)
    mo, bob = with_key(desk, "mo", "legal", "moderate"), with_key(desk, "bob", "legal")
    mo(commands.OpenDebate, topic=QUESTION, id="d")
    return mo.credential, bob.credential


def sign_in(tab, key):
    tab.page.goto("/sign-in")
    tab.page.get_by_label("API key").fill(key)
    press(tab.page, "Sign in")
    expect(tab.page.locator(".account")).to_be_visible()
    return tab.page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_seat_is_given_a_decision_signed_off_and_an_erasure_refused(desk, keys, api, open_tab):
    tabs = [open_tab(api.origin) for _ in keys]
    tabs[0].allow(400)
    mo, bob = map(sign_in, tabs, keys)
    expect(bob.locator(".account")).to_contain_text("bob")

    follow(mo, QUESTION)
    mo.get_by_text("Give a seat").click()
    mo.get_by_label("New owner").fill("bob")
    press(mo, "Give the seat")
    expect(mo.locator("#now")).to_contain_text("Waiting for Wind (bob)")
    expect(mo.get_by_label("Your words")).to_have_count(0)

    bob.reload()
    bob.locator("#yours").get_by_role("link").click()
    bob.get_by_label("Your words").fill("A queue lets us retry.")
    press(bob, "Speak")
    expect(mo.locator(".entry.turn")).to_contain_text("A queue lets us retry.")
    mo.get_by_text("Close the debate").click()
    mo.get_by_label("Synthesis").fill("Move to a queue.")
    press(mo, "Close with this synthesis")
    expect(mo.locator("#sign-off")).to_contain_text("0 of 1 required approval")

    follow(bob, "Home")
    expect(bob.locator("#yours")).to_contain_text("your sign-off")
    bob.locator("#yours").get_by_role("link").click()
    bob.get_by_label("Note (optional)").fill("Checked with finance.")
    press(bob, "Approve")
    expect(mo.locator("#sign-off")).to_contain_text("Checked with finance.")
    expect(mo.locator("#heading .badge")).to_have_text(["decided", "signed off"])

    erasing = tabs[0].context.new_page()
    erasing.goto(mo.url)
    follow(erasing, "Delete…")
    follow(mo, "Hold…")
    mo.get_by_label("Reason").fill("Case 12")
    press(mo, "Place the hold")
    expect(bob.locator("#lead")).to_contain_text("Under a legal hold: Case 12")
    expect(mo.locator("#delete")).to_have_count(0)
    press(erasing, "Delete for good")
    expect(erasing.get_by_role("alert")).to_contain_text("under a legal hold")
    assert desk.show().topic == QUESTION


@pytest.fixture
def seated_admin(desk):
    workspaces(desk, "legal")
    lead = with_key(desk, "lead", "legal", "admin")
    lead(commands.Ask, topic=QUESTION, id="d", models=["offline"], owners={"skeptic": "lead"})
    return lead.credential


def test_an_open_page_follows_the_debate_but_not_its_blind_replies(
    desk, seated_admin, api, open_tab
):
    page = sign_in(open_tab(api.origin), seated_admin)
    page.goto("/debates/d")
    desk.do(commands.Interject, content="Mind the budget.")
    expect(page.locator(".entry")).to_contain_text(["Mind the budget."])
    expect(page.locator(".entry.turn")).to_have_count(0)
    expect(page.locator("#now")).to_contain_text("left out until you have given your own")


def test_the_agent_form_works_without_its_url_field(seated_admin, api, open_tab):
    page = sign_in(open_tab(api.origin), seated_admin)
    page.goto("/agents/new")
    page.get_by_label("Name").fill("Counsel")
    page.get_by_label("Provider").select_option("offline")
    press(page, "Add agent")
    expect(page.get_by_role("article", name="Counsel")).to_contain_text("legal")
