"""Mending or deleting an agent that a debate seats, on each face."""

import asyncio
import os
import pty
import subprocess

import pytest
from playwright.sync_api import expect

from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent, EditAgent, FindSeatsHeld, RemoveAgent
from support.command_line import MOOTHALL
from support.desk import QUESTION
from support.model_server import PATIENCE, error
from support.organisation import with_key, workspaces
from support.tui import terminal


@pytest.fixture
def paused(desk, server):
    """The debate `d`, in which Ada holds Wind and has a model that the server does not."""
    server.script = lambda request: error(404) if request.body["model"] == "typo" else None
    desk.execute(AddAgent(name="Ada", model="openai:typo"))
    assert desk.ask(protocol="dialectic", seats={"Wind": "Ada"}).status == "paused"


def test_on_the_dashboard_a_mended_agent_goes_on(paused, api, open_tab):
    page = open_tab(api.origin).page
    page.goto("/agents")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Model").fill("right")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved Ada.")).to_be_visible()
    page.goto("/debates/d")
    page.get_by_role("button", name="Resume", exact=True).click()
    expect(page.get_by_text("openai:right").first).to_be_attached()
    expect(page.get_by_text("Words of dniW.").first).to_be_attached()


def test_on_the_dashboard_deleting_warns_first_and_resume_says_what_to_do(paused, api, open_tab):
    tab = open_tab(api.origin)
    tab.allow(400)
    page = tab.page
    page.goto("/agents")
    page.get_by_role("link", name="Delete").click()
    warning = page.get_by_role("alert")
    expect(warning).to_contain_text("It is seated in 1 unfinished debate.")
    expect(warning.get_by_role("link", name=QUESTION)).to_have_attribute("href", "/debates/d")
    page.get_by_role("button", name="Delete agent").click()
    expect(page.get_by_text("The agent was deleted.")).to_be_visible()
    refused = page.request.post("/debates/d/resume", headers={"Origin": api.origin}, form={})
    assert "leaves the seat Wind empty. Choose another agent or a model." in refused.text()
    page.goto("/debates/d")
    expect(page.get_by_text("Choose another model or agent", exact=True)).to_be_visible()


def test_the_command_line_warns_and_gives_a_command_that_works(paused, moothall):
    removal = moothall("agents", "remove", "ada")
    assert "seated in 1 unfinished debate" in removal.stderr
    assert "d (paused, as Wind): Should we move" in removal.stderr
    assert removal.stdout == "Removed Ada.\n"
    refusal = " ".join(moothall("resume", "d", expect=2).stderr.split())
    assert refusal.endswith("moothall resume d --seat Wind=AGENT")
    assert moothall.json("resume", "d", "--seat", "Wind=offline")["status"] == "decided"


def test_at_a_terminal_removing_a_seated_agent_asks_first(paused, moothall, desk):
    for typed, status, seated in ((b"\n", 2, 1), (b"\x04", 2, 1), (b"y\n", 0, 0)):
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        ended = subprocess.run(
            [MOOTHALL, "agents", "remove", "Ada"],
            env=os.environ | moothall.environment,
            stdin=theirs,
            stderr=theirs,
            timeout=PATIENCE,
            check=False,
        )
        os.close(ours)
        os.close(theirs)
        held = desk.query(FindSeatsHeld, name="Ada")
        assert (ended.returncode, len(held.debates)) == (status, seated)


def test_the_terminal_ui_and_mcp_say_how_to_choose_another(paused, desk, mcp):
    desk.execute(RemoveAgent(name="Ada"))

    async def resume():
        async with terminal(desk) as ui:
            await ui.sees("paused")
            await ui.press("escape", "r")
            await ui.sees("has been removed", "--seat", "Wind=AGENT")

    asyncio.run(resume())
    assert "in `seats`" in str(mcp.refusal("resume_debate", thread_id="d"))
    mcp("resume_debate", thread_id="d", seats={"Wind": "offline"})
    assert desk.show().status == "decided"


def test_the_warning_counts_only_unfinished_debates_that_the_caller_may_see(desk):
    workspaces(desk, "legal", "sales")
    for name in ("Ada", "Twin"):
        desk.execute(AddAgent(name=name, model="offline"))

    def seat(debate_id, workspace, agent="Ada"):
        desk.open("dialectic", id=debate_id, workspace=workspace, seats={"Wall": agent})

    for number in range(11):
        seat(f"sale-{number}", "sales")
    seat("stopped", "legal")
    desk.do(commands.ForceClose, id="stopped", reason="enough")
    seat("twin", "legal", "Twin")
    seat("case", "legal")
    desk.execute(EditAgent(name="Ada", model="openai:m"))

    every = desk.query(FindSeatsHeld, name="Ada")
    assert (every.debates[0].debate.id, len(every.debates), every.more) == ("case", 10, 2)
    own = with_key(desk, "counsel", "legal", "admin")(FindSeatsHeld, name="Ada")
    assert ([(d.debate.id, d.seats) for d in own.debates], own.more) == ([("case", ["Wall"])], 0)
