"""Watching a discussion through the log, so that it may be any process that runs it."""

import asyncio
from contextlib import aclosing, suppress

from moothall.adapters.http.court_table.mapping import discussion_of, log_of
from moothall.adapters.http.court_table.schemas import MAX_TIMEOUT
from moothall.adapters.sse import Frames, frame
from moothall.application.court_table.lookups import NumberedDebate
from moothall.application.court_table.turn_log import TurnLog
from moothall.application.messages.commands import RetryTurn
from moothall.application.messages.streams import Stopping
from moothall.application.services import Services
from moothall.domain import events
from moothall.domain.lifecycle import UNFINISHED, Status

_PATIENCE = 2 * MAX_TIMEOUT  # the present speaker's turn, and then the one retried


async def frames_of(hall: Services, found: NumberedDebate, minutes: TurnLog) -> Frames:
    stream = found.debate.stream
    yield frame("status", {"message": "Streaming started"})
    async with aclosing(hall.poller.changes(stream)) as changes:
        async for _ in changes:
            debate = await asyncio.to_thread(hall.court_table.latest, stream)
            # One at a time, so that nothing waits for a slow watcher while it is erased.
            while page := await asyncio.to_thread(minutes.read_on, debate, 1):
                log = log_of(found, page[0])
                agent = {"name": log.agent_name, "initial": log.agent_name[0].upper()}
                yield frame("log", {"log": log, "agent": agent}, log.id)
            if debate.status is not Status.ACTIVE:
                ended = await asyncio.to_thread(hall.court_table.debate_at, stream, debate.version)
                yield frame("discussion", discussion_of(ended))
                return


async def retry_ended(hall: Services, command: RetryTurn, requested_at: int) -> None:
    """Returns once the seat has been asked again, or will not be. The retry outlives the wait."""
    seen, asked = requested_at, False
    with suppress(TimeoutError, Stopping):
        async with asyncio.timeout(_PATIENCE), aclosing(hall.poller.changes(command.id)) as news:
            async for _ in news:
                debate = await asyncio.to_thread(hall.court_table.latest, command.id)
                for event in (envelope.event for envelope in debate.history[seen:]):
                    if isinstance(event, events.RunPaused) or (asked and _ends_a_turn(event)):
                        return
                    if isinstance(event, events.RoleHandedOff):
                        asked = (event.by, event.seats) == ("retry", (command.seat,))
                if debate.status not in UNFINISHED:
                    return
                seen = debate.version


def _ends_a_turn(event: events.Event) -> bool:
    failed = isinstance(event, events.AttemptFailed) and event.final
    return failed or isinstance(event, events.TurnRecorded)
