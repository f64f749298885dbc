import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from itertools import islice

import pytest

from moothall.application.messages.api_keys import CreateApiKey, RevokeApiKey
from moothall.application.messages.streams import WatchDebate, WatchLog
from moothall.application.streams.log_poller import POLL_SECONDS
from support.access import SCOPES, make_keys
from support.api import Api
from support.desk import QUESTION, Desk
from support.model_server import wait_until


def numbers(frames):
    return [int(frame.id) for frame in frames if frame.id]


def test_a_debates_stream_is_its_history_then_its_end(api):
    version = api("Ask", topic=QUESTION, id="d", models=["offline"])["version"]
    with api.watch("/v1/debates/d/events") as frames:
        *events, end = frames
    logged = api("GetLog", id="d")
    assert (numbers(events), end.event) == (list(range(1, version + 1)), "end")
    for frame, event in zip(events, logged["events"], strict=True):
        assert frame.event == event["type"]
        assert event.items() <= frame.data.items()
        assert frame.data["texts"].items() <= logged["texts"].items()
    assert QUESTION in events[0].data["texts"].values()

    for place in ({"headers": {"Last-Event-ID": str(version)}}, {}):
        with api.watch(f"/v1/debates/d/events?after={version}", **place) as frames:
            assert [frame.event for frame in frames] == ["end"]
    for path, status in (("d/events?after=999", 400), ("d/events?after=x", 400), ("e/events", 404)):
        assert api.http.get(f"/v1/debates/{path}").status_code == status


def test_a_watcher_that_reconnects_after_event_7_gets_8_onward_once_each(api, home):
    with Desk(home) as other_process:
        other_process.open()
        with api.watch("/v1/debates/d/events") as frames:
            for _ in range(8):
                other_process.say("Wind")
            assert numbers(islice(frames, 7)) == [1, 2, 3, 4, 5, 6, 7]
        other_process.say("Wall", "Line one\n\ndata: forged\n\n")
        with api.watch("/v1/debates/d/events?after=2", {"Last-Event-ID": "7"}) as frames:
            for _ in range(120):
                other_process.say("Door")
            version = other_process.force_close().version
            assert numbers(frames) == list(range(8, version + 1))


def test_the_logs_stream_has_every_event_and_keeps_alive(moothall):
    api = Api(moothall, MOOTHALL_KEEP_ALIVE="0.05")
    api("OpenDebate", topic="zebra", id="d")
    api("AgentService/AddAgent", name="Ada", model="offline")
    api("Redact", id="d", section="topic", reason="private")
    with api.watch("/v1/events", {"Last-Event-ID": "0"}) as frames:
        events = (frame for frame in frames if frame.id)
        history = list(islice(events, 4))
        assert next(frames).event == ":"
        api("OpenDebate", topic="Seeds", id="e")
        live = next(events)
    assert numbers([*history, live]) == [1, 2, 3, 4, 5]
    assert [history[2].event, live.event] == ["agent.registered", "debate.opened"]
    assert "zebra" not in str(history)
    assert None in history[0].data["texts"].values()


def test_a_reader_who_stalls_holds_up_nobody_and_loses_nothing(api, home):
    def watch_to_the_end():
        with api.watch("/v1/debates/d/events") as frames:
            return numbers(frames)

    with Desk(home) as desk, ThreadPoolExecutor() as pool, socket.socket() as slow:
        desk.open()
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        slow.connect(("127.0.0.1", api.http.base_url.port))
        slow.sendall(b"GET /v1/debates/d/events HTTP/1.0\r\nHost: localhost\r\n\r\n")
        quick = pool.submit(watch_to_the_end)
        for _ in range(150):  # 15 MB, far more than the sockets between can hold
            desk.say("Wind", "x" * 100_000)
        everything = list(range(1, desk.force_close().version + 1))
        assert quick.result() == everything
        with slow.makefile("rb") as lines:
            assert [int(line[4:]) for line in lines if line.startswith(b"id: ")] == everything


def test_stopping_the_server_ends_its_streams(api):
    api("OpenDebate", topic="Seeds", id="d")
    with ThreadPoolExecutor() as pool, api.watch("/v1/debates/d/events") as frames:
        next(frames)
        stopped = pool.submit(api.stop)
        *_, last = frames
        assert (last.event, last.data["code"]) == ("error", "unavailable")
        wait_until(stopped.done)
        stopped.result()


def test_a_watcher_who_fell_behind_is_not_sent_what_was_erased_meanwhile(desk):
    async def watch():
        feed = desk.query(WatchDebate, id="d")
        await anext(feed)
        await asyncio.sleep(3 * POLL_SECONDS)
        await anext(feed)
        with desk.services.poller.watching(None) as news:
            desk.redact(all=True)
            await news.wait()
        return [fed.event.texts async for fed in feed]

    desk.open()
    desk.say("Wind", "zebra")
    rest = str(asyncio.run(watch()))
    assert "None" in rest
    assert "zebra" not in rest


@pytest.mark.parametrize("scope", SCOPES)
def test_only_an_admin_is_fed_the_events_of_api_keys(desk, scope):
    keys = make_keys(desk)
    desk.execute(RevokeApiKey(name=desk.execute(CreateApiKey(name="old")).name))
    desk.open()
    client = desk.application.client(desk.application.authenticate(keys[scope]))

    async def up_to_the_opening():
        seen = []
        async with aclosing(client.query(WatchLog())) as feed:
            async for position, event in feed:
                seen.append(event.type)
                if event.type == "debate.opened":
                    return position, seen[:-1]
        pytest.fail("the feed ended")

    of_keys = ["api_key.issued"] * 5 + ["api_key.revoked"]
    assert asyncio.run(up_to_the_opening()) == (7, of_keys if scope == "admin" else [])
