"""Following a run for a client: progress while it goes, and a pause if a local one cancels."""

import asyncio

from moothall.adapters.mcp.tool import Session
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.run import Accepted, Run, Watcher
from moothall.application.messages.views import DebateView
from moothall.domain import events
from moothall.domain.events.envelope import Envelope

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


async def run_debate(session: Session, command: Ask | ResumeDebate) -> DebateView:
    news = _News()
    starting = asyncio.create_task(session.client.execute(command, news))
    try:
        _, run = await asyncio.shield(starting)
        await _relay(session, run, news)
    except asyncio.CancelledError:
        if (
            session.client.caller.local
        ):  # over HTTP, cancelling looks the same as a dropped connection
            starting.add_done_callback(_interrupt)
        raise
    await run.finished()
    return await asyncio.to_thread(session.debate, run.id)


async def _relay(session: Session, run: Run, news: _News) -> None:
    if run.task is None:
        return
    run.task.add_done_callback(lambda _: news.queue.put_nowait(None))
    sent = 0
    while True:
        try:
            message = await asyncio.wait_for(news.queue.get(), _HEARTBEAT_SECONDS)
        except TimeoutError:
            message = "Waiting for a model"
        if message is None:
            return
        sent += 1
        await session.progress(sent, message)


def _interrupt(starting: "asyncio.Task[Accepted]") -> None:
    if not starting.cancelled() and not starting.exception():
        starting.result().run.interrupt()
