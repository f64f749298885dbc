"""Company sign-in in Chromium, against a provider that others wrote: `oidc-provider-mock`."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from oidc_provider_mock import User
from playwright.sync_api import expect

from moothall.adapters.web import cookies
from moothall.application.messages.people import EndSessions
from moothall.application.messages.workspaces import CreateWorkspace, GrantAccess, RevokeAccess
from support.api import Api
from support.desk import ACTOR, database
from support.postgres import connect
from support.provider_mock import provider_mock

pytestmark = pytest.mark.usefixtures("either_database")

SOON_MS = 10_000
"""How soon an open page must stop, with room for a busy machine."""

PEOPLE = [
    User(sub="u-ada", claims={"name": "Ada Lovelace", "email": "ada@a.example", "groups": ["law"]}),
    User(sub="u-bob", claims={"name": "Bob Reader", "groups": ["audit", "staff"]}),
    User(sub="u-eve", claims={"name": "Eve Outsider", "groups": ["guests"]}),
]


@pytest.fixture
def issuer(monkeypatch, isolated):
    with provider_mock(monkeypatch, PEOPLE) as issuer:
        yield issuer


@pytest.fixture
def api(desk, moothall, issuer):
    desk.execute(CreateWorkspace(name="legal"))
    desk.execute(GrantAccess(workspace="legal", group="law", scope="write"))
    desk.execute(GrantAccess(workspace="legal", group="audit", scope="read"))
    desk.execute(GrantAccess(workspace="default", group="staff", scope="read"))
    desk.open(topic="Settle the claim?", workspace="legal")
    desk.open(id="other", topic="Paint the shed?")
    return Api(
        moothall,
        MOOTHALL_OIDC_ISSUER=issuer,
        MOOTHALL_OIDC_CLIENT_ID="moothall",
        MOOTHALL_OIDC_CLIENT_SECRET="a-client-secret",
    )


@pytest.fixture
def tab(api, issuer, open_tab):
    tab = open_tab(api.origin)
    tab.allow(400, 401, 403, 404)
    tab.context.route(f"{issuer}/**", lambda route: route.continue_())
    # The provider's page links to a stylesheet elsewhere, which is never fetched.
    tab.context.route("**/pico.min.css", lambda route: route.fulfill(content_type="text/css"))
    return tab


def sign_in(page, button, path="/debates/d"):
    page.goto(path)
    page.get_by_role("link", name="Sign in with your company account").click()
    page.get_by_role("button", name=button).first.click()


def execute(desk, command):
    """In a thread, since Playwright has this one's loop."""
    with ThreadPoolExecutor() as pool:
        pool.submit(desk.execute, command).result()


def assert_live(desk, page, seat="Wind"):
    desk.say(seat, f"Words of {seat}.")
    expect(page.locator(".entry").last).to_contain_text(f"Words of {seat}.")


def assert_stopped(desk, page, reason):
    expect(page.get_by_role("alert")).to_contain_text(reason, timeout=SOON_MS)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    desk.say("Door", "Afterwards.")
    page.clock.run_for(60_000)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.wait_for_timeout(300)
    assert requests == []
    assert not re.search("Afterwards|Words of|Settle|lost touch", page.content())


def test_groups_give_a_workspace_and_scope_and_events_name_nobody(desk, api, tab):
    page = tab.page
    sign_in(page, "u-ada")
    expect(page).to_have_url(f"{api.origin}/debates/d")
    expect(page.locator(".account")).to_contain_text("Ada Lovelace")
    page.get_by_label("Speaker", exact=True).first.fill("Wind")
    page.get_by_label("Your words").first.fill("Settle it.")
    page.get_by_role("button", name="Speak").click()
    expect(page.locator(".entry")).to_contain_text("Settle it.")
    assert page.goto("/debates/other").status == 404
    page.get_by_role("button", name="Sign out").click()

    sign_in(page, "u-bob")
    expect(page.locator(".entry")).to_contain_text("Settle it.")
    expect(page.get_by_role("button", name="Speak")).to_have_count(0)
    assert page.goto("/debates/other").status == 200

    (spoken,) = (event for event in desk.log().events if event.actor.name != ACTOR.name)
    assert spoken.actor.kind == "person"
    url = os.environ.get("MOOTHALL_DATABASE_URL")
    with connect(url) if url else database(desk.home) as connection:
        events = str(connection.execute("SELECT * FROM events").fetchall())
    assert spoken.actor.name in events
    assert not re.search("Lovelace|ada@|u-ada|a-client-secret", events + api.stop())


def test_one_who_cancels_or_has_no_grant_is_told_so(tab):
    sign_in(tab.page, "Deny")  # this provider then sends no `state`, so the attempt stays open
    expect(tab.page.get_by_role("alert")).to_contain_text("was cancelled")
    assert [cookie["name"] for cookie in tab.context.cookies()] == [cookies.ATTEMPT]
    sign_in(tab.page, "u-eve")
    expect(tab.page.get_by_role("alert")).to_contain_text("Ask an administrator to grant it")
    assert tab.context.cookies() == []


def test_signing_out_in_one_tab_stops_the_others(desk, api, tab):
    watching, listing, leaving = tab.page, tab.context.new_page(), tab.context.new_page()
    tab.context.clock.install()
    sign_in(watching, "u-ada")
    assert_live(desk, watching)
    watching.get_by_label("Your words").first.fill("A draft.")
    listing.goto("/discussions")
    leaving.goto("/")
    leaving.get_by_role("button", name="Sign out").click()

    assert_stopped(desk, watching, "Your session has ended")
    expect(watching.locator("main")).not_to_contain_text("A draft.")
    expect(listing.get_by_role("alert")).to_contain_text("Your session has ended")
    watching.get_by_role("link", name="Sign in").click()
    watching.get_by_role("link", name="Sign in with your company account").click()
    watching.get_by_role("button", name="u-ada").first.click()
    expect(watching.locator(".entry").last).to_contain_text("Afterwards.")
    expect(watching.get_by_label("Your words")).to_have_value("")


@pytest.mark.parametrize(
    ("person", "command", "reason"),
    [
        ("u-ada", RevokeAccess(workspace="legal", group="law"), "Your session has ended"),
        ("u-bob", RevokeAccess(workspace="legal", group="audit"), "no longer have access"),
        ("u-ada", EndSessions(name="Ada Lovelace"), "Your session has ended"),
    ],
    ids=["the only group", "one group of two", "sessions ended"],
)
def test_losing_access_stops_an_open_page(desk, tab, person, command, reason):
    tab.context.clock.install()
    sign_in(tab.page, person)
    assert_live(desk, tab.page)
    execute(desk, command)
    assert_stopped(desk, tab.page, reason)
    expect(tab.page.get_by_role("link", name="Sign in")).to_be_visible()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (RevokeAccess(workspace="legal", group="audit"), "no longer have access"),
        (EndSessions(name="Bob Reader"), "Your session has ended"),
    ],
    ids=["access", "session"],
)
def test_a_page_with_no_stream_stops_too(desk, tab, command, reason):
    desk.say("Wind")
    tab.context.clock.install()
    with tab.page.expect_response("**/sign-in"):
        sign_in(tab.page, "u-bob", "/debates/d/audit")
    expect(tab.page.locator("main")).to_contain_text("Settle the claim?")
    execute(desk, command)
    assert_stopped(desk, tab.page, reason)


def test_losing_another_workspace_leaves_the_page_live(desk, tab):
    sign_in(tab.page, "u-bob")
    assert_live(desk, tab.page)
    with tab.page.expect_request("**/live?*"):
        execute(desk, RevokeAccess(workspace="default", group="staff"))
    assert_live(desk, tab.page, "Wall")
    expect(tab.page.locator("#adrift")).to_be_hidden()
