"""Watching the seats that are being asked, and their words so far."""

import asyncio
import threading
from contextlib import aclosing, asynccontextmanager
from datetime import datetime

import pytest

from moothall.application.messages import commands
from moothall.application.messages.fields import parse
from moothall.application.messages.run import Streamed
from moothall.application.messages.streams import WatchSeats
from moothall.application.runs.live_words import KEPT_CHARS, CallKey, LiveWords
from moothall.application.runs.seat_feed import SHOWN_CHARS
from moothall.domain.errors import NotFound
from support.desk import MEMBERS, QUESTION, Desk, bytes_in
from support.model_server import HANG, PATIENCE, wait_until
from support.organisation import with_key, workspaces
from support.wires import Said

HALF = Said('{"summary": "Queues \\"scale\\".", "risks": ["Zebras may', breaks="hangs")
WORDS = 'Queues "scale".\nZebras may'


@asynccontextmanager
async def asking(desk, watcher=None, **fields):
    async with asyncio.timeout(PATIENCE), aclosing(desk.application):
        ask = parse(commands.Ask, id="d", topic=QUESTION, models=["openai:m"], **fields)
        await desk.client.execute(ask, watcher)
        async with watching(desk.client) as feed:
            yield feed


def watching(client):
    return aclosing(client.query(WatchSeats(id="d")))


async def until(feed, condition):
    async for seats in feed:
        if condition(seats):
            return seats
    raise AssertionError("the feed ended")


def all_say(words):
    return lambda seats: {seat.words for seat in seats} == {words}


def scenario(test):
    def run(desk, server):
        asyncio.run(test(desk, server))

    return run


@scenario
async def test_half_a_reply_reads_as_words_and_is_nowhere_on_disk(desk, server):
    server.script = lambda request: HALF
    async with asking(desk, Streamed()) as feed:
        seats = await until(feed, all_say(WORDS))
        assert [(s.seat, s.model, s.setback) for s in seats] == [
            (name, "openai:m", None) for name in MEMBERS
        ]
        assert {s.since for s in seats} == {datetime.fromisoformat(desk.log().events[-1].at)}
        assert b"Zebras" not in bytes_in(desk.home)
    assert desk.services.runs.words.of(desk.show().stream) == {}


@scenario
async def test_a_reply_is_streamed_only_while_someone_watches(desk, server):
    proposed, criticised = threading.Event(), threading.Event()
    gates = {"proposal": proposed, "critique": criticised}
    server.script = lambda request: gates.get(request.form, criticised).wait(PATIENCE) and None
    async with asking(desk) as feed:
        await asyncio.to_thread(wait_until, lambda: len(server.requests) == len(MEMBERS))
        await anext(feed)
        proposed.set()
        await asyncio.to_thread(wait_until, lambda: len(server.asked("critique")) == len(MEMBERS))
        await feed.aclose()
        criticised.set()
        await asyncio.to_thread(wait_until, lambda: desk.show().decision)
    assert {request.form for request in server.requests if request.streamed} == {"critique"}


@scenario
async def test_a_retry_starts_the_words_afresh(desk, server):
    def script(request):
        first = sum(each.seat == request.seat for each in server.requests) == 1
        return Said("A false start", breaks="drops") if first else HALF

    server.script = script
    async with asking(desk, Streamed()) as feed:
        seats = await until(feed, lambda seats: all("Zebras may" in s.words for s in seats))
        assert all(seat.words == WORDS and seat.setback for seat in seats)


@scenario
async def test_words_vanish_on_a_redaction_and_seats_on_a_force_close(desk, server):
    server.script = lambda request: HALF
    async with asking(desk, Streamed()) as feed:
        await until(feed, all_say(WORDS))
        desk.redact(section="topic")
        assert [seat.words for seat in await anext(feed)] == [""] * len(MEMBERS)
        desk.force_close()
        assert await anext(feed) == ()


@scenario
async def test_an_owner_who_must_reply_blind_gets_no_words(desk, server):
    jane, bob = [await asyncio.to_thread(with_key, desk, name) for name in ("jane", "bob")]
    server.script = lambda request: HALF
    async with asking(desk, Streamed(), owners={"skeptic": "jane"}) as feed:
        await until(feed, all_say(WORDS))
        async with watching(jane.client) as hers, watching(bob.client) as his:
            assert all_say("")(await anext(hers))
            assert all_say(WORDS)(await anext(his))
            turn = parse(commands.SubmitTurn, id="d", seat="skeptic", content="My own view.")
            await jane.client.execute(turn)
            assert all_say(WORDS)(await anext(hers))


def test_a_debate_in_another_workspace_cannot_be_watched(desk):
    workspaces(desk, "legal")
    outsider = with_key(desk, "outsider", "legal")
    desk.open()
    with pytest.raises(NotFound):
        outsider(WatchSeats, id="d")


@scenario
async def test_another_process_sees_the_seats_and_since_when_but_no_words(desk, server):
    server.script = lambda request: HALF if request.seat == "skeptic" else HANG
    async with asking(desk, Streamed()) as feed:
        ours = await until(feed, lambda seats: WORDS in {seat.words for seat in seats})
        with Desk(desk.home) as other:
            async with watching(other.client) as theirs:
                assert await anext(theirs) == tuple(seat._replace(words="") for seat in ours)


@scenario
async def test_only_the_end_of_a_long_reply_is_sent(desk, server):
    long = Said("word " * SHOWN_CHARS + "The end.", breaks="hangs")
    server.script = lambda request: long if request.seat == "strategist" else HANG
    async with asking(desk, Streamed()) as feed:
        first, *_ = await until(feed, lambda seats: seats[0].words.endswith("The end."))
        assert (len(first.words), first.words[0]) == (SHOWN_CHARS, "\u2026")


def test_an_endless_reply_takes_bounded_memory():
    words, turn = LiveWords(), CallKey("stream", None, "seat")
    words.begin(turn, version=1)
    for _ in range(3):
        words.add(turn, "x" * (KEPT_CHARS - 1))
    assert len(words.of("stream")[turn].text) == KEPT_CHARS
