"""Asking the terminal UI for an answer or a review, watching it, and reading what comes."""

import asyncio
from contextlib import aclosing
from pathlib import Path

import pytest

from moothall.adapters.formats.phrases import cost_words
from moothall.application.messages.commands import Ask
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.queries import ListDebates
from support.decisions import decide
from support.desk import MEMBERS, QUESTION, Desk
from support.model_server import HANG
from support.organisation import workspaces
from support.scripts import DIFF, finding, reviewing
from support.tui import terminal
from support.wires import Said

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def changes():
    Path("my changes").mkdir()
    Path("my changes/a.diff").write_text(DIFF)
    Path("my changes/.env").write_text("hidden")


@pytest.mark.usefixtures("changes")
async def test_a_review_takes_files_and_a_workspace_and_is_priced_first(desk, server):
    await asyncio.to_thread(workspaces, desk, "legal")
    server.script = reviewing({"security": [finding()]})
    topic, models = "Is this safe?", ("openai:gpt-4o",)
    context = [{"name": "my changes/a.diff", "text": DIFF}]
    ask = Ask(topic=topic, protocol="review", models=models, context=context)
    cost = cost_words(desk.query(EstimateDebate, ask=ask))
    async with terminal(desk, models=models) as ui:
        await ui.sees("in the workspace default")
        await ui.press("ctrl+t", "ctrl+t", "ctrl+t")
        await ui.ask(topic)
        await ui.press("enter")
        await ui.sees("Name the files to review")
        await ui.press(*"nope", "enter", "enter")
        await ui.sees("Cannot read nope")
        await ui.press("f7")
        await ui.paste("my changes\n")
        await ui.enter("follows")
        await ui.enter("workspace")
        await ui.press("right")
        await ui.enter("prompt")
        await ui.sees("workspace legal", "1 file: my changes", f"10 calls, about {cost}")
        await ui.sees("Left out, since it is hidden: my changes/.env")
        assert server.requests == []
        await ui.press("enter")
        await ui.sees(" STOP ", "shop/orders.py:41", "SQL unescaped", "check(name)", "query = f")
    assert [debate.workspace for debate in desk.query(ListDebates).debates] == ["legal"]


async def test_answers_are_ranked_and_their_markdown_rendered(desk, server):
    def script(request):
        whole = f"## Plan\n\nShard by **{request.seat}**."
        return {"full_answer": whole, "short_answer": "Shard"} if request.form == "answer" else None

    server.script = script
    async with terminal(desk, (100, 60)) as ui:
        await ui.press("ctrl+t", "ctrl+t")
        await ui.ask("How should we scale?")
        await ui.sees("by rank", "1. member-2", "Shard by member-2.", without=["**", "##"])
        await ui.press("a", "down", "down", "down")
        await ui.sees("Audit timeline", "Plan Shard by member-", without=["## Plan Shard"])


async def test_every_seats_words_fit_80_by_24_and_vanish_on_a_redaction(desk, server):
    def script(request):
        return Said(f'{{"summary": "{"Well. " * 80}Said {request.seat}', breaks="hangs")

    server.script = script
    async with terminal(desk) as ui:
        await ui.ask(QUESTION)
        await ui.until(lambda: ui.screen.count("Said") == len(MEMBERS))
        (debate,) = desk.query(ListDebates).debates
        await asyncio.to_thread(desk.redact, id=debate.id, section="topic")
        await ui.sees("[erased]", without=["Well."])


async def test_a_run_in_another_process_shows_its_seats_and_their_times(desk, server):
    server.script = lambda request: HANG
    with Desk(desk.home) as other:
        async with aclosing(other.application), terminal(desk) as ui:
            await other.client.execute(Ask(topic=QUESTION, models=("openai:m",)))
            await ui.sees("nightly")
            await ui.press("down", "right")
            await ui.until(lambda: sum(map(ui.screen.count, "\u25d0\u25d3\u25d1\u25d2")) == 5)
    assert not any(request.streamed for request in server.requests)


async def test_a_refused_sign_off_keeps_its_note(desk):
    decide(desk, "d")
    async with terminal(desk) as ui:
        await ui.sees("Plain matter")
        await ui.press("down")
        await ui.sees("o sign off")
        await ui.press("o", "down", *"Sound")
        await asyncio.to_thread(desk.force_close)
        await ui.press("enter")
        await ui.sees("Only a decided debate", "Sound")
        await ui.press("escape")
        await ui.sees("h hindsight", without=["o sign off"])
