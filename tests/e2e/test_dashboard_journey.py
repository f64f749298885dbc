"""One person, one real browser, from an empty store to evidence that verifies elsewhere."""

import json
import shlex
import threading

import pytest
from playwright.sync_api import expect

from support.api import Service
from support.command_line import CommandLine
from support.model_server import HANG, PATIENCE, wait_until

TOKEN = "tok-of-the-journey"
SECRET = "The vault code is 4471."


@pytest.fixture
def workers(either_database, moothall, server):
    """On PostgreSQL a server only queues a debate."""
    return [Service(moothall, "worker")] if either_database == "postgres" else []


def test_from_a_new_agent_to_a_bundle_that_verifies(workers, server, api, open_tab, tmp_path):
    cue, lines = threading.Semaphore(0), iter(["**Welcome**, all.", SECRET, "And you?"])

    def speak(request):
        if request.system == "This is a test of the connection.":
            return "ready"
        line = next(lines, HANG)
        return line if line is not HANG and cue.acquire(timeout=PATIENCE) else HANG

    server.script = speak
    page = open_tab(api.origin).page

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()

    def press(name):
        page.get_by_role("button", name=name).click()

    page.goto("/")
    follow("Agents")
    follow("Add an agent")
    page.get_by_label("Provider").select_option("compatible")
    for label, typed in {"Name": "Ada", "Model": "m", "URL": server.url, "Token": TOKEN}.items():
        page.get_by_label(label).fill(typed)
    press("Add agent")
    press("Test connection")
    expect(page.get_by_role("article", name="Ada")).to_contain_text("Answered in")

    page.goto("/new")
    page.get_by_label("Question", exact=True).fill("Should we move to a queue?")
    page.get_by_label("Main model", exact=True).fill("Ada")
    page.get_by_text("Other protocols").click()
    page.get_by_role("radio", name="Round-robin").check()
    page.get_by_role("combobox", name="Moderator").select_option("Ada")
    press("Start the debate")

    turns = page.locator(".entry.turn")
    expect(page.locator("#now")).to_contain_text("moderator", ignore_case=True)
    expect(turns).to_have_count(0)
    cue.release()
    expect(page.locator(".moderating strong")).to_have_text("Welcome")
    cue.release()
    expect(turns).to_contain_text(["Welcome", SECRET])
    page.reload()
    expect(turns).to_have_count(2)
    cue.release()
    expect(turns).to_contain_text(["Welcome", SECRET, "And you?"])

    wait_until(lambda: len(server.requests) == 5)
    follow("Stop")
    press("Stop the debate")
    expect(page.get_by_text("Stopped by")).to_be_visible()
    assert server.requests[-1].hung_up.wait(PATIENCE)
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {TOKEN}"}

    follow("Redact turn 1")
    page.get_by_label("Reason").fill("It gave away a secret.")
    press("Erase for good")
    follow("Back to the debate")
    expect(turns).to_contain_text(["Welcome", "erased", "And you?"])
    assert SECRET not in page.content()

    follow("Audit")
    expect(page.locator("#event h2")).to_contain_text("Erased turn 1 (debater-1)")
    follow("Verify")
    expect(page.locator(".check h2")).to_have_text(["The record is intact", "The rules were kept"])

    follow("Download")
    with page.expect_download() as started:
        follow("Download the bundle")
    bundle = tmp_path / "project" / started.value.suggested_filename
    started.value.save_as(bundle)
    _, *command = shlex.split(page.locator("#command").inner_text())
    assert CommandLine(tmp_path / "no-store")(*command).stdout.startswith("Authentic")
    texts = [text["body"] for text in json.loads(bundle.read_text())["texts"]]
    assert ("And you?" in texts, SECRET in texts) == (True, False)
    assert TOKEN not in bundle.read_text() + "".join(each.stop() for each in (api, *workers))
