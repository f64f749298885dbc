"""Only agents at the test's own model server are ever called."""

import re

import pytest
from playwright.sync_api import expect

from moothall.adapters.providers.http.services import SERVICES
from moothall.adapters.web.pages.agents import PAGE_SIZE
from moothall.adapters.web.presets import PRESETS
from moothall.application.messages.agents import ListAgents
from support.access import make_keys
from support.api import bearer
from support.model_server import Response, error
from support.pages import visitor, words

TOKEN = "tok-only-the-model-sees-this"


@pytest.fixture
def client(desk):
    with visitor(desk) as client:
        yield client


@pytest.fixture
def ada(server):
    return {"name": "Ada", "provider": "openai", "model": "m", "url": server.url, "timeout": "30"}


def agents(desk):
    return {agent.name: agent for agent in desk.services.agents.list(ListAgents()).agents}


def test_there_is_a_preset_for_each_provider_at_its_usual_url():
    assert PRESETS.keys() == {*SERVICES, "offline"}
    for name, preset in PRESETS.items():
        assert not preset.hosted or preset.url == SERVICES[name].usual_url


def test_an_agent_is_added_tested_edited_copied_and_deleted(desk, server, client, ada):
    server.script = lambda request: "ready"
    pages = [client.get("/agents"), client.post("/agents/new", data=ada | {"token": TOKEN})]
    assert "No agents yet" in words(pages[0])
    assert f"Model m URL {server.url} Token Saved Timeout 30 s" in words(pages[1])
    base = f"/agents/{agents(desk)['Ada'].stream}"

    pages += [client.get(f"{base}/edit")]
    pages += [client.post(f"{base}/edit", data=ada | {"name": "Bea", "timeout": ""})]
    assert (agents(desk)["Bea"].timeout, agents(desk)["Bea"].has_token) == (None, True)
    pages += [client.post(f"{base}/test")]
    assert "Answered in" in words(pages[-1])
    assert server.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"
    server.script = lambda request: error(401, f"{TOKEN} is a bad key")
    pages += [client.post(f"{base}/test")]
    assert "Failed." in words(pages[-1])
    assert "is a bad key" in words(pages[-1])

    pages += [client.post(f"{base}/duplicate")]
    assert "Edit Bea - Copy" in words(pages[-1])
    assert agents(desk)["Bea - Copy"].has_token
    assert "Delete Bea?" in words(client.get(f"{base}/delete"))
    assert "Bea" in agents(desk)
    assert "was deleted" in words(client.post(f"{base}/delete"))
    assert list(agents(desk)) == ["Bea - Copy"]
    assert "no such agent" in words(client.get(f"{base}/edit"), 404)
    assert not any(TOKEN in page.text for page in pages)


def test_a_refused_form_says_why_and_keeps_all_but_the_token(desk, client, ada):
    client.post("/agents/new", data=ada | {"name": "Taken"})
    for mistake, cause in [
        ({"name": "taken"}, "already exists"),
        ({"name": "a=b"}, "may not hold"),
        ({"name": " "}, "\u201cName\u201d is blank"),
        ({"model": ""}, "\u201cModel\u201d is blank"),
        ({"url": "javascript:alert(1)"}, "must be http://HOST"),
        ({"timeout": "soon"}, "must be a number"),
        ({"timeout": "0"}, "greater than 0"),
        ({"token": f"{TOKEN}\u00e9"}, "printable ASCII"),
        ({"url": PRESETS["openai"].url, "token": ""}, "required by OpenAI"),
        ({"url": "https://API.openai.com:443", "token": ""}, "required by OpenAI"),
        ({"url": "https://api.openai.com:port", "token": ""}, "must be http://HOST"),
    ]:
        typed = ada | {"token": TOKEN} | mistake
        refused = client.post("/agents/new", data=typed)
        assert cause in words(refused, 400)
        assert all(f'value="{typed[name]}"' in refused.text for name in ada)
        assert TOKEN not in refused.text
        [marked] = re.findall(r'name="(\w+)"[^>]* aria-invalid="true"', refused.text)
        assert marked in mistake
    assert list(agents(desk)) == ["Taken"]


def test_an_edit_drops_a_token_aloud_and_overwrites_nobody_unawares(desk, client, ada):
    client.post("/agents/new", data=ada | {"token": TOKEN})
    edit = f"/agents/{agents(desk)['Ada'].stream}/edit"
    moved = ada | {"url": ada["url"].replace("http:", "https:"), "version": "1"}
    assert "its token was deleted" in words(client.post(edit, data=moved))
    stale = client.post(edit, data=ada | {"version": "1"})
    assert "Someone changed this agent" in words(stale, 400)
    assert 'name="version" value="2"' in stale.text
    client.post(edit, data=ada | {"token": TOKEN})
    client.post(edit, data=ada | {"clear_token": "on"})
    assert not agents(desk)["Ada"].has_token
    client.post(edit, data=ada | {"provider": "offline"})
    assert (agents(desk)["Ada"].model, agents(desk)["Ada"].url) == ("offline", None)


def test_cards_come_in_pages_and_their_controls_follow_the_scope(desk, client):
    for n in range(PAGE_SIZE + 1):
        added = client.post("/agents/new", data={"name": f"n{n:02}", "provider": "offline"})
    assert ("Page 2 of 2" in words(added), added.text.count("<article")) == (True, 1)
    keys = make_keys(desk)
    for scope, offered in (("moderate", False), ("admin", True)):
        page = words(client.get("/agents", headers=bearer(keys[scope])))
        for control in ("Add an agent", "Test connection", "Edit", "Duplicate", "Delete"):
            assert (control in page) is offered


def test_a_preset_fills_the_form_but_never_over_what_was_typed(api, open_tab):
    page = open_tab(api.origin).page
    page.goto("/agents/new")
    url, token = page.get_by_label("URL"), page.get_by_label("Token")
    for name in ("anthropic", "ollama", "gemini"):
        page.get_by_label("Provider").select_option(name)
        expect(url).to_have_value(PRESETS[name].url)
        expect(token).to_have_js_property("required", PRESETS[name].hosted)
        expect(page.get_by_label("Model")).to_have_attribute("list", f"models-{name}")
    url.fill(api.origin)
    page.get_by_label("Provider").select_option("openai")
    expect(url).to_have_value(api.origin)
    expect(token).to_have_js_property("required", False)
    page.get_by_label("Provider").select_option("offline")
    expect(url).to_be_hidden()


def test_a_hosted_address_needs_a_token_however_it_is_spelled(desk, client, ada):
    """The form alone refuses these, so nothing is sent to them."""
    for name, preset in PRESETS.items():
        host = preset.host
        spellings = (f"http://{host}", f"HTTPS://{host}:8443/x".upper(), f"https://{host}./", host)
        for url in (*spellings, f"https://{host}".replace(".", "\u3002")) if preset.hosted else ():
            for provider in (name, "compatible"):
                refused = client.post("/agents/new", data=ada | {"provider": provider, "url": url})
                assert f"required by {preset.label}" in words(refused, 400)
    client.post("/agents/new", data=ada | {"token": TOKEN})
    edit = f"/agents/{agents(desk)['Ada'].stream}/edit"
    moved = client.post(edit, data=ada | {"url": "http://api.openai.com"})
    assert "required by OpenAI" in words(moved, 400)
    assert [agent.url for agent in agents(desk).values()] == [ada["url"]]


def test_a_form_that_lost_its_token_is_saved_without_one_only_on_purpose(desk, client, ada):
    typed = ada | {"token_again": "yes"}
    refused = client.post("/agents/new", data=typed)
    assert "Type the token again" in words(refused, 400)
    assert ('name="token_again"' in refused.text, agents(desk)) == (True, {})
    assert "Added Ada" in words(client.post("/agents/new", data=typed | {"no_new_token": "on"}))


def test_a_form_that_is_sent_again_with_another_token_is_no_repeat(desk, client, ada):
    client.post("/agents/new", data=ada)
    edit, typed = f"/agents/{agents(desk)['Ada'].stream}/edit", ada | {"once": "k", "version": "1"}
    for _ in range(2):
        assert "Saved Ada" in words(client.post(edit, data=typed | {"token": TOKEN}))
    assert "Nothing was saved" in words(client.post(edit, data=typed | {"token": "other"}), 400)


def test_a_double_click_acts_once_and_says_so(api, open_tab):
    page = open_tab(api.origin).page

    def click_twice(name):
        """As a slow server sees a double click: the browser shows only the second answer."""
        button = page.get_by_role("button", name=name, exact=True).first
        button.evaluate(
            """({ form }) => fetch(form.action, {
                method: "POST", body: new URLSearchParams(new FormData(form)),
            }).then((answer) => answer.text())"""
        )
        button.click()

    def versions():
        return {
            agent["name"]: agent["version"] for agent in api("AgentService/ListAgents")["agents"]
        }

    page.goto("/agents/new")
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Provider").select_option("offline")
    click_twice("Add agent")
    expect(page.get_by_text("Added Ada.")).to_be_visible()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Timeout").fill("5")
    click_twice("Save")
    expect(page.get_by_text("Saved Ada.")).to_be_visible()
    click_twice("Duplicate")
    expect(page.get_by_text("This copy is saved already")).to_be_visible()
    assert versions() == {"Ada": 2, "Ada - Copy": 1}
    page.get_by_role("link", name="Cancel").click()
    page.get_by_role("link", name="Delete").first.click()
    click_twice("Delete agent")
    expect(page.get_by_text("The agent was deleted.")).to_be_visible()
    assert versions() == {"Ada - Copy": 1}


def test_a_refused_form_asks_for_the_token_again(api, server, open_tab):
    api("AgentService/AddAgent", name="Ada", model="openai:m", token="tok-old")
    tab = open_tab(api.origin)
    tab.allow(400)
    page = tab.page
    token, save = page.get_by_label("Token", exact=True), page.get_by_role("button", name="Save")
    page.goto("/agents")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Delete the saved token").check()
    token.fill(TOKEN)
    page.get_by_label("Timeout").fill("soon")
    save.click()
    expect(page.get_by_label("Timeout")).to_be_focused()
    expect(page.get_by_label("Delete the saved token")).not_to_be_checked()
    assert TOKEN not in page.content()

    page.get_by_label("Timeout").fill("30")
    save.click()
    expect(token).to_be_focused()
    page.get_by_label("Save without a new token").set_checked(True)
    expect(token).to_have_js_property("required", False)
    page.get_by_label("Save without a new token").set_checked(False)
    assert api("AgentService/ListAgents")["agents"][0]["version"] == 1

    token.fill(TOKEN)
    save.click()
    server.script = lambda request: Response("<html><title>Nothing here</title></html>", 404)
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator(".result")).to_contain_text('"Nothing here". Check the URL\'s path')
    assert server.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"
