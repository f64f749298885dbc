import asyncio
import importlib
import json
import pkgutil
import re
import threading
from pathlib import Path

import pytest

from moothall.adapters import tui
from moothall.adapters.providers.registry import ProviderRegistry
from moothall.application.messages.queries import ListDebates
from moothall.application.read_models import queries
from support.decisions import decide
from support.desk import QUESTION, bytes_in, database
from support.model_server import HANG, PATIENCE, error, sensible
from support.tui import keys_bound_by, terminal
from support.wires import Said

pytestmark = pytest.mark.anyio

ARTIFACTS = Path("artifacts")
LARGE = (180, 70)
HOSTILE = "[red]x[/] [/y] [@click=app.quit]z \x1b[2J \x1b]0;t\x07 \x9b2J \u202ee :smile:"
AS_TEXT = r"[red]x[/] [/y] [@click=app.quit]z \x1b[2J \x1b]0;t\x07 \x9b2J \u202ee :smile:"
OBEYED = "\x1b\x07\x9b\u202e"


@pytest.fixture
def anyio_backend():
    return "asyncio"


def newest(desk):
    return desk.show(desk.services.queries.debates(ListDebates(limit=1)).debates[0].id)


def declared_bindings():
    names = (module.name for module in pkgutil.walk_packages(tui.__path__, f"{tui.__name__}."))
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    ours = (v for v in values if isinstance(v, type) and v.__module__.startswith(tui.__name__))
    return {(cls, key) for cls in ours for key in keys_bound_by(cls)}


async def move_between_panes(ui):
    await ui.sees("Matter 50", "1-50, ] for more")
    moves = [
        *(("down", "history"), ("right", "output"), ("left", "history"), ("up", "prompt")),
        *(("right", "output"), ("up", "prompt"), ("escape", "history"), ("n", "prompt")),
    ]
    for key, pane in moves:
        await ui.press(key)
        assert ui.focus == pane, key
    for pane in ("history", "output", "prompt"):
        await ui.pilot.click(f"#{pane}", offset=(3, 1))
        assert (ui.focus, ui.app.main.prompt.text) == (pane, "")


async def page_and_search(ui):
    await ui.press("down", "down")
    await ui.sees("m49 · decided")
    await ui.press("right_square_bracket")
    await ui.sees("51-51", "m0 · decided")
    await ui.press("left_square_bracket")
    await ui.sees("m50 · decided")
    await ui.press("end", "down")
    await ui.sees("m0 · decided")
    await ui.press("up")
    await ui.sees("m1 · decided")
    await ui.press("slash", *"quince", "enter")
    await ui.sees("Best matches", "m7 · decided", without=["Matter 1"])
    await ui.press("up")
    assert ui.focus == "search"
    await ui.press("down", "escape")
    await ui.sees("Matter 50", without=["Best matches"])
    await ui.press("enter")
    await ui.until(lambda: ui.focus == "prompt")
    assert ui.app.main.prompt.text == "Matter 50"


async def run_stop_and_resume(ui, desk, server):
    server.script = lambda r: HANG if (r.form, r.seat) == ("critique", "skeptic") else None
    await ui.press("ctrl+j", *"am?/q")
    assert ui.app.main.prompt.text == "Matter 50\nam?/q"
    await ui.press("ctrl+g")
    await ui.sees("The brief")
    await ui.press("escape", "f7")
    await ui.paste(QUESTION)
    await ui.press("escape", "e", "down", "down", "up")
    await ui.paste("fewer reruns, less toil")
    await ui.press("enter", "enter", "enter", "x", "enter")
    await ui.sees("`kind` is not valid")
    await ui.press("backspace", "enter")
    await ui.sees("running")
    await ui.until(lambda: re.search(r"skeptic +critique [1-9]", ui.screen))
    await ui.press("s")
    await ui.sees("the run was interrupted", "r resume")
    assert not ARTIFACTS.exists()
    server.script = lambda request: None
    await ui.press("r")
    await ui.sees(" GO ", "Saved artifacts/")
    assert newest(desk).goals == ["fewer reruns", "less toil"]
    assert len(server.asked("proposal")) == 5


async def look_closer(ui):
    await ui.press("d", "end")
    await ui.sees("tokens in")
    await ui.press("d")
    await ui.sees(without=["tokens in"])
    for back in ("a", "escape"):
        await ui.press("a")
        await ui.sees("Audit timeline", "Grounds of")
        await ui.press("right")
        assert ui.focus == "account"
        await ui.press("left", "down", "down", "down")
        await ui.sees("proposal · openai:m", "• Danger seen")
        await ui.press("question_mark")
        await ui.sees("Keys")
        await ui.press("escape", back)
        assert ui.focus == "output"
    for keys in (("question_mark", "question_mark"), ("f1", "q"), ("n", "f1", "escape")):
        await ui.press(*keys[:-1])
        await ui.sees("Keys", "Stop the run", "Quit")
        await ui.press(keys[-1])
        await ui.sees(without=["Keys"])


async def assess_and_follow_up(ui, desk):
    earlier = newest(desk)
    await ui.press("o", "down", "up", "up", "down", "left", "right")
    await ui.enter("note")
    await ui.press(*"Fine", "enter")
    await ui.sees("Signed off")
    await ui.press("h", "escape", "h", "right")
    await ui.enter("note")
    await ui.press("enter")
    await ui.sees("In hindsight this was wrong")
    (signature,) = newest(desk).decision.sign_off.signatures
    assert (signature.verdict, signature.note) == ("approved", "Fine")
    await ui.press("f", "ctrl+t", "ctrl+o", *"Now, at once", "enter", "enter")
    await ui.sees("two options or more")
    await ui.press(*"Later", "enter")
    for place in ("files", "follows", "prompt"):
        await ui.enter(place)
    await ui.sees(f"Follows {earlier.id} · 2 options")
    await ui.ask("When?")
    await ui.sees(f"Follows {earlier.stream}", without=["running", "2 options"])
    assert (newest(desk).follows, newest(desk).options) == (
        earlier.stream,
        ["Now, at once", "Later"],
    )
    await ui.press("n", "ctrl+t", "ctrl+t", "ctrl+t")


async def go_offline(ui, desk, server):
    server.requests.clear()
    saved = len(list(ARTIFACTS.iterdir()))
    await ui.press("escape", "m", "n")
    await ui.ask("Should we repaint the shed?")
    await ui.sees("Offline: keyword rules", "repaint", without=["History"])
    await ui.press("left")
    await ui.sees("History", "· offline")
    await ui.until(lambda: len(list(ARTIFACTS.iterdir())) == saved + 1)
    assert (newest(desk).offline, server.requests) == (True, [])
    await ui.press("m")
    await ui.sees("asks openai:m")


async def test_every_key_does_its_job(desk, server):
    for n in range(51):
        decide(desk, f"m{n}", topic=f"Matter {n}", synthesis="Quinces." if n == 7 else "Done.")
    async with terminal(desk, artifacts=ARTIFACTS) as ui:
        await move_between_panes(ui)
        await page_and_search(ui)
        await run_stop_and_resume(ui, desk, server)
        await look_closer(ui)
        await ui.press("escape", "right")
        await assess_and_follow_up(ui, desk)
        await go_offline(ui, desk, server)
    driven = ui.driven
    for keys in (["ctrl+c"], ["down", "q"], ["down", "a", "q"]):
        async with terminal(desk) as ui:
            await ui.sees("repaint")
            for key in keys:
                await ui.press(key)
                if key == "down":
                    await ui.sees("council ·")
            await ui.until(lambda: ui.app.return_code == 0)
        driven |= ui.driven
    assert declared_bindings() - driven == set()


async def test_the_decision_leads_with_votes_dissent_and_absences(desk, server):
    def script(request):
        if request.seat == "cost_roi":
            return error(401, "key revoked")
        changed = (request.seat, request.form) == ("skeptic", "ballot")
        return sensible(request, "oppose" if changed else "support")

    server.script = script
    async with terminal(desk, LARGE) as ui:
        await ui.ask(QUESTION)
        await ui.sees(" GO ", "It pays back.", "Stop if the first", "support → oppose", "→ absent")
        await ui.sees("skeptic (oppose): Motive of", "revoked", without=["ffline", "running"])
        assert (
            ui.screen.index(" GO ") < ui.screen.index("Absent: cost_roi") < ui.screen.index("Why")
        )
    assert not ARTIFACTS.exists()


async def test_erasure_reaches_the_artifact_and_the_open_screens(desk):
    async with terminal(desk, LARGE, ["offline"], ARTIFACTS) as ui:
        await ui.ask("Should we hire Zanzibar?")
        await ui.sees("Saved artifacts/")
        (artifact,) = ARTIFACTS.iterdir()
        assert json.loads(artifact.read_text())["status"] == "succeeded"
        await ui.press("a")
        await ui.sees("Audit timeline", "Zanzibar")
        await asyncio.to_thread(desk.redact, id=newest(desk).id, all=True)
        await ui.sees("texts.redacted", without=["Zanzibar"])
        await ui.press("escape")
        await ui.sees("[erased]", without=["Zanzibar"])
    assert b"Zanzibar" not in bytes_in(ARTIFACTS)


async def test_a_stalled_reply_shows_its_words_and_quitting_pauses(desk, server):
    server.script = lambda request: Said("half a thought", breaks="hangs")
    async with terminal(desk, LARGE) as ui:
        await ui.ask(QUESTION)
        await ui.sees("half a thought")
        await ui.press("n")
        await ui.ask("And another?")
        await ui.sees("A debate is running")
        await ui.press("ctrl+c")
    assert (newest(desk).topic, newest(desk).pause.cause) == (QUESTION, "interrupted")


@pytest.mark.parametrize("slow", [(ProviderRegistry, "provider"), (queries, "debate_view")])
async def test_keys_work_while_an_sdk_loads_or_the_store_is_slow(desk, monkeypatch, slow):
    entered, released, real = threading.Event(), threading.Event(), getattr(*slow)
    gave_up = []

    def held(*arguments, **named):
        entered.set()
        gave_up.append(not released.wait(PATIENCE / 4))
        return real(*arguments, **named)

    monkeypatch.setattr(*slow, held)
    async with terminal(desk) as ui:
        await ui.ask(QUESTION)
        await ui.until(entered.is_set)
        await ui.press("f1")
        await ui.sees("Keys")
        released.set()
        await ui.press("escape")
        await ui.sees(" GO ")
    assert not any(gave_up)


async def test_refusals_name_their_cause_and_keep_the_question(desk):
    async with terminal(desk, LARGE, ["[b]gpt"]) as ui:
        await ui.press("enter")
        await ui.sees("Type a question")
        await ui.paste("x" * 12_001)
        await ui.sees("Nothing was pasted", "12,000")
        await ui.ask(QUESTION)
        await ui.sees("'[b]gpt' is not a model", "asks [b]gpt")
        assert (ui.focus, ui.app.main.prompt.text) == ("prompt", QUESTION)
    ARTIFACTS.write_text("in the way")
    async with terminal(desk, LARGE, ["offline"], ARTIFACTS) as ui:
        await ui.sees("No model is set up", "--model PROVIDER:MODEL")
        await ui.ask(QUESTION)
        await ui.sees(" GO ", "on record, but has no artifact", "File exists")
        await ui.press("m")
        await ui.sees("set OPENAI_API_KEY")


@pytest.mark.tampers
async def test_a_damaged_store_is_reported(desk):
    decide(desk, "d")
    with database(desk.home) as connection:
        connection.execute("UPDATE states SET doc = '{}'")
    async with terminal(desk) as ui:
        await ui.sees("moothall rebuild")


async def test_escapes_and_markup_print_as_text(desk, server):
    def script(request):
        if request.seat == "cost_roi":
            return error(401, HOSTILE)
        reply = sensible(request, "[/other]" if request.seat == "skeptic" else HOSTILE)
        return reply | {"summary": HOSTILE, "reasons": [HOSTILE], "why": [HOSTILE]}

    async def shows_as_text(*words, times=1):
        await ui.sees(*words)
        await ui.until(lambda: ui.screen.count(AS_TEXT) >= times)
        assert not set(ui.screen) & set(OBEYED)

    desk.open(id="hand", topic=HOSTILE)
    desk.say("[/oops]", HOSTILE, id="hand")
    desk.force_close(id="hand", reason=HOSTILE)
    server.script = script
    await asyncio.to_thread(desk.ask, HOSTILE, options=[HOSTILE, "[/other]"])
    async with terminal(desk, (400, 90)) as ui:
        await ui.sees("[red]x[/]")
        await ui.press("down")
        await ui.sees("council · d")
        await ui.press("d")
        await shows_as_text("Votes", "Minority report", "Options", "Absent", times=7)
        await ui.press("a")
        await shows_as_text("Audit timeline", times=8)
        await ui.press("escape", "down")
        await shows_as_text("[/oops]", "Force-closed", times=3)
        await ui.press("a")
        await shows_as_text("Audit timeline", "[/oops]", times=4)
        await ui.press("escape", "enter")
        await ui.until(lambda: ui.app.main.prompt.text == AS_TEXT)
        await ui.paste(HOSTILE)
        await ui.press("ctrl+g")
        await ui.sees("The brief")
        assert ui.app.main.prompt.text == AS_TEXT * 2
        assert not set(ui.screen) & set(OBEYED)
    async with terminal(desk, (400, 90), [HOSTILE]) as ui:
        await shows_as_text("asks [red]")
