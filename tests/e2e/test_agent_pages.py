"""Only agents at the test's own model server are ever called."""

import pytest
from playwright.sync_api import expect

from moothall.adapters.providers.http.services import SERVICES
from moothall.adapters.web.pages.agents import PAGE_SIZE
from moothall.adapters.web.presets import PRESETS
from moothall.application.messages.agents import ListAgents
from support.access import make_keys
from support.api import bearer
from support.model_server import error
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
        ({"name": " "}, "This is blank"),
        ({"model": ""}, "This is blank"),
        ({"url": "javascript:alert(1)"}, "must be http://HOST"),
        ({"timeout": "soon"}, "valid number"),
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
