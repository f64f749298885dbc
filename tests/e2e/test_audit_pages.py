import hashlib
import shlex

import pytest
from playwright.sync_api import expect

from moothall.adapters.formats.event_phrases import SENTENCES
from moothall.application.messages.commands import CloseDebate
from moothall.domain.events import EVENT_TYPES
from moothall.domain.events.github import GITHUB_EVENT_TYPES
from support.access import make_keys
from support.api import bearer
from support.desk import Desk, database
from support.model_server import error, sensible, wait_until
from support.pages import visitor, words
from support.proofs import key_of

AUDIT = "/debates/d/audit"


def talk(desk, turns, **fields):
    desk.open(**fields)
    for n in range(turns):
        desk.say("A", f"Remark {n}.", **fields)


def test_every_type_of_event_has_its_sentence():
    assert SENTENCES.keys() == EVENT_TYPES.keys() | GITHUB_EVENT_TYPES.keys()


def test_the_timeline_shows_a_run_as_it_stood_at_every_event(desk, server):
    server.script = lambda r: error(400) if (r.seat, r.form) == ("skeptic", "critique") else None
    debate = desk.ask(fallback="offline")
    desk.redact(turn=0)
    desk.force_close()
    with visitor(desk) as client:
        pages = [words(client.get(AUDIT, params={"at": n})) for n in range(1, debate.version + 3)]
        assert words(client.get(AUDIT)) == pages[-1]
        assert "its events are 1 to" in words(client.get(AUDIT, params={"at": 999}), 400)
        assert "no debate with the id" in words(client.get("/debates/nobody/audit"), 404)
    for turn in debate.transcript:
        assert f"Turn {turn.index} ·" in pages[turn.seq - 1]
        assert f"Turn {turn.index} ·" not in pages[turn.seq - 2]
    decided = [n for n, page in enumerate(pages, 1) if "Decision Go" in page]
    assert decided == [debate.version, debate.version + 1]
    assert "Fork from here" in pages[debate.version - 2]
    assert "Fork from here" not in pages[debate.version - 1]
    assert any("skeptic passed to offline" in page for page in pages)
    assert not any(debate.transcript[0].content[:30] in page for page in pages)


def test_a_long_timeline_comes_in_pages(desk):
    talk(desk, 70)
    with visitor(desk) as client:
        last, early = (words(client.get(AUDIT, params=p)) for p in ({}, {"at": 21}))
        older = words(client.get(AUDIT, params={"page": 1}))
    assert "Events 61 to" in last
    assert ("Remark 69." in last, "Remark 0." in last, "Remark 0." in older) == (True, False, True)
    assert "Events 16 to 30" in early


def test_the_checks_say_what_they_did_and_did_not_check(desk):
    desk.ask()
    desk.redact(turn=0)
    verified, replayed = desk.verify("d"), desk.replay()
    with visitor(desk) as client:
        page = words(client.get(f"{AUDIT}/verify"))
    assert f"The record is intact {verified.events} events and {verified.texts} texts" in page
    assert f"Erased by redaction: {verified.erased} texts" in page
    assert f"Not read again: {replayed.unread[0].seat}'s vote" in page
    for result in (verified, replayed):
        assert " ".join(["Checked", *result.checked, "Not checked", *result.not_checked]) in page


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE texts SET body = 'Forged.' WHERE body = 'Remark 1.'",
        "UPDATE events SET state = CAST(replace(state, 'tester', 'forger') AS BLOB)",
        "DELETE FROM events WHERE originator_version = 3",
        "UPDATE states SET doc = '{'",
        "DELETE FROM states",
    ],
)
@pytest.mark.tampers
def test_a_tampered_store_fails_in_plain_sight(desk, tampering):
    talk(desk, 3)
    with visitor(desk) as client, database(desk.home, tampering=True) as connection:
        connection.execute(tampering)
        (problem,) = desk.verify("d").problems
        page = words(client.get(f"{AUDIT}/verify"))
        assert client.get(AUDIT).status_code == 200
        assert (
            "attachment" in client.get(f"{AUDIT}/download/dossier").headers["Content-Disposition"]
        )
        assert client.get(f"{AUDIT}/download/bundle").status_code in (404, 500)
    assert "Failed: the record is damaged" in page
    assert problem.problem.partition("`")[0] in page
    assert not problem.seq or f"Event {problem.seq}:" in page
    assert "intact" not in page


def test_a_forgery_with_sound_hashes_passes_verify_and_fails_replay(home):
    with Desk(home) as desk:
        desk.open("fixed")
        desk.say("Wind")
        desk.say("Wall")
        last = desk.log().events[-1]
    with database(home, tampering=True) as connection:
        (stored,) = connection.execute("SELECT state FROM events WHERE hash = ?", [last.hash])
        forged = stored[0].replace(b'["Door"]', b'["Wind"]')
        head = hashlib.sha256(forged).hexdigest()
        resealing = "UPDATE events SET state = ?, hash = ? WHERE hash = ?"
        connection.execute(resealing, [forged, head, last.hash])
        connection.execute("UPDATE heads SET head = ?", [head])
    with Desk(home) as desk:
        desk.rebuild()
        with visitor(desk) as client:
            page = words(client.get(f"{AUDIT}/verify"))
    assert "The record is intact" in page
    assert f"Failed: a rule was broken Event {last.seq}:" in page


def test_a_prompt_is_what_the_model_was_sent(desk, server):
    turn = desk.ask().transcript[5]
    (sent,) = (r for r in server.asked("critique") if r.seat == turn.seat)
    with visitor(desk) as client:
        assert f"{AUDIT}/prompts/5" in client.get(AUDIT).text
        page = words(client.get(f"{AUDIT}/prompts/5"))
        assert " ".join(f"System {sent.system} User {sent.user}".split()) in page
        desk.redact(turn=0)
        assert "erased since" in words(client.get(f"{AUDIT}/prompts/5"))


def test_a_fork_with_another_model_is_compared_with_its_origin(desk, server):
    server.script = lambda r: sensible(r, "oppose" if r.body["model"] == "other" else "support")
    at = desk.ask().transcript[9].seq
    fork = f"{AUDIT}/fork?at={at}"
    typed = {"seat": ["strategist", "skeptic"], "holder": ["", "nonsense"], "new_id": "f"}
    with visitor(desk) as client:
        assert f"Fork from event {at}" in words(client.get(fork))
        refused = client.post(fork, data=typed)
        assert "'nonsense' is not a model" in words(refused, 400)
        assert 'value="nonsense"' in refused.text
        typed["holder"][1] = "openai:other"
        for _ in range(2):
            made = client.post(fork, data=typed | {"once": "k"}, follow_redirects=False)
            assert made.headers["Location"] == "/debates/f"
        wait_until(lambda: desk.show("f").decision)
        page = words(client.get("/debates/f/audit/compare"))
        unknown = client.get(f"{AUDIT}/compare", params={"other": "nobody"})
    assert "They part at skeptic's ballot" in page
    assert "skeptic differs oppose · openai:other support · openai:m" in page
    assert "strategist support · openai:m support · openai:m" in page
    assert "no debate with the id 'nobody'" in words(unknown, 400)


def test_only_a_key_that_may_write_is_offered_a_fork(desk):
    talk(desk, 1)
    keys = make_keys(desk)
    with visitor(desk) as client:
        for scope, offered in (("read", False), ("write", True)):
            page = words(client.get(AUDIT, headers=bearer(keys[scope])))
            assert ("Fork from here" in page) is offered


def test_downloads_are_never_pages_and_the_command_names_the_file(desk):
    talk(desk, 1, id=".hidden")
    desk.do(CloseDebate, id=".hidden", synthesis="Done.")
    download = "/debates/.hidden/audit/download"
    with visitor(desk) as client:
        for kind, name in (("bundle", "hidden.bundle.json"), ("dossier", "hidden.html")):
            headers = client.get(f"{download}/{kind}").headers
            assert headers["Content-Disposition"] == f'attachment; filename="{name}"'
            assert headers["Content-Type"] == "application/octet-stream"
            assert headers["X-Content-Type-Options"] == "nosniff"
        command = f"moothall verify --bundle hidden.bundle.json --key {shlex.quote(key_of(desk))}"
        assert command in words(client.get(download))


@pytest.mark.parametrize("scripts", [True, False])
def test_the_slider_works_by_keyboard(desk, api, open_tab, scripts):
    talk(desk, 25)
    second = desk.show().transcript[1].seq
    page = open_tab(api.origin, java_script_enabled=scripts).page
    page.goto(AUDIT)
    slider = page.get_by_role("slider")
    for key in ("Home", *["ArrowRight"] * (second - 1)):
        slider.press(key)
    if not scripts:
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    expect(page).to_have_url(f"{api.origin}{AUDIT}?at={second}")
    expect(page.locator(".entry .prose")).to_have_text(["Remark 1.", "Remark 0."])
    expect(slider).to_have_attribute("aria-valuetext", f"Event {second}: A spoke")
    page.get_by_role("link", name="Later").press("Enter")
    expect(slider).to_have_value("16")
    expect(page.locator("#events [aria-current]")).to_have_text("16 A spoke")
    if scripts:
        expect(page.locator("#events [aria-current]")).to_be_focused()
