"""Following a run for a client: progress while it goes, and a pause if a local one cancels."""

import asyncio
import math
import time
from contextlib import aclosing, suppress

from moothall.adapters.mcp.tool import Session
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.run import Accepted, Watcher
from moothall.application.messages.streams import Stopping, WatchChanges
from moothall.application.messages.views import DebateView
from moothall.domain import events
from moothall.domain.errors import Busy, Conflict
from moothall.domain.events.envelope import Envelope
from moothall.domain.lifecycle import Status

_HEARTBEAT_SECONDS = 10  # clients that extend their timeout on progress must hear something


class _News(Watcher):
    def __init__(self) -> None:
        self.queue: asyncio.Queue[str | None] = asyncio.Queue()

    def started(self, debate_id: str) -> None:
        self.queue.put_nowait(f"Running {debate_id}")

    def recorded(self, envelope: Envelope[events.Event]) -> None:
        event = envelope.event
        if isinstance(event, events.AttemptFailed):
            self.queue.put_nowait(f"{event.step.phase}: {event.seat} failed ({event.fault})")
        elif isinstance(event, events.Contribution) and event.call:
            self.queue.put_nowait(f"{event.step.phase}: {event.seat} answered")


def is_running(debate: DebateView) -> bool:
    return debate.status is Status.ACTIVE and debate.next is not None and debate.next.by_model


async def run_debate(
    session: Session, command: Ask | ResumeDebate, seconds: float | None
) -> DebateView:
    """The debate when its run ends or the wait does. The run outlasts the wait."""
    news, deadline = _News(), _deadline(session, seconds)
    starting = asyncio.create_task(session.client.execute(command, news))
    try:
        _, run = await asyncio.shield(starting)
        ended = run.task is None or await _relay(session, run.task, news, deadline)
    except asyncio.CancelledError:
        # Over HTTP, cancelling looks the same as a dropped connection.
        if session.client.caller.local:
            starting.add_done_callback(_interrupt)
        raise
    if ended:
        await run.finished()
    return await asyncio.to_thread(session.debate, run.id)


async def wait_for_debate(session: Session, thread_id: str, seconds: float | None) -> DebateView:
    """Like `run_debate`, for a run that any process has started. Cancelling ends only the wait."""
    news, deadline = _News(), _deadline(session, seconds)
    debate = await _taken_up(session, thread_id)
    if not is_running(debate):
        return debate
    following = asyncio.create_task(_follow(session, debate, news))
    try:
        if await _relay(session, following, news, deadline):
            following.result()
    finally:
        following.cancel()
    return await asyncio.to_thread(session.debate, debate.id)


def _deadline(session: Session, seconds: float | None) -> float:
    seconds = session.wait_seconds if seconds is None else seconds
    return math.inf if seconds is None else time.monotonic() + seconds


async def _taken_up(session: Session, thread_id: str) -> DebateView:
    """The debate, whose run this process takes over if the one that had it has died."""
    debate = await asyncio.to_thread(session.debate, thread_id)
    if is_running(debate) and session.client.caller.local:  # an HTTP server does so by itself
        # The lock refuses this while a runner lives, and the version if it has paused since.
        with suppress(Conflict, Busy):
            resume = ResumeDebate(id=debate.id, expected_version=debate.version)
            await session.client.execute(resume)
    return debate


async def _follow(session: Session, debate: DebateView, news: _News) -> None:
    """A runner that dies records nothing, so the watch breaks off now and then to look for it."""
    with suppress(Stopping):
        while is_running(debate):
            with suppress(TimeoutError):
                await asyncio.wait_for(_watch(session, debate, news), _HEARTBEAT_SECONDS)
            debate = await _taken_up(session, debate.id)


async def _watch(session: Session, debate: DebateView, news: _News) -> None:
    """Read the log, since the run may be in another process."""
    changes = await asyncio.to_thread(session.client.query, WatchChanges(stream=debate.stream))
    async with aclosing(changes):
        async for _ in changes:
            debate = await asyncio.to_thread(session.debate, debate.id)
            if not (is_running(debate) and debate.next):
                return
            seats = ", ".join(debate.next.seats)
            news.queue.put_nowait(f"{debate.next.phase}: waiting for {seats}")


async def _relay(
    session: Session, work: "asyncio.Task[None]", news: _News, deadline: float
) -> bool:
    """Pass the news on until the work ends. False if the deadline came first."""
    work.add_done_callback(lambda _: news.queue.put_nowait(None))
    sent = 0
    while (left := deadline - time.monotonic()) > 0:
        try:
            message = await asyncio.wait_for(news.queue.get(), min(left, _HEARTBEAT_SECONDS))
        except TimeoutError:
            message = "Waiting for a model"
        if message is None:
            return True
        sent += 1
        await session.progress(sent, message)
    return work.done()


def _interrupt(starting: "asyncio.Task[Accepted]") -> None:
    if not starting.cancelled() and not starting.exception():
        starting.result().run.interrupt()
