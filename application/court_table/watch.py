"""Watching a discussion through the log, so that it may be any process that runs it."""

import asyncio
from contextlib import aclosing, suppress

from moothall.application.court_table.lookups import CourtTableLookups
from moothall.application.court_table.turn_log import TurnLog
from moothall.application.messages.court_table import (
    AwaitRetry,
    DiscussionFeed,
    GetDiscussionAt,
    WatchDiscussion,
)
from moothall.application.messages.streams import Stopping
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.streams.log_poller import LogPoller
from moothall.domain import events
from moothall.domain.lifecycle import UNFINISHED, Status


class DiscussionWatcher:
    def __init__(self, store: Store, lookups: CourtTableLookups, poller: LogPoller) -> None:
        self._store = store
        self._lookups = lookups
        self._poller = poller

    def watch(self, query: WatchDiscussion) -> DiscussionFeed:
        """Bad input is refused at once."""
        debate, turns = self._lookups.open_turn_log(query.number, query.after)
        return self._feed(debate.stream, turns)

    async def await_retry(self, query: AwaitRetry) -> None:
        stream, seen, asked = query.retry.id, query.requested_at, False
        with suppress(Stopping):
            async with aclosing(self._poller.changes(stream)) as changes:
                async for _ in changes:
                    debate = await asyncio.to_thread(current, self._store, stream)
                    for event in (envelope.event for envelope in debate.history[seen:]):
                        if isinstance(event, events.RunPaused) or (asked and _ends_a_turn(event)):
                            return
                        if isinstance(event, events.RoleHandedOff):
                            asked = (event.by, event.seats) == ("retry", (query.retry.seat,))
                    if debate.status not in UNFINISHED:
                        return
                    seen = debate.version

    async def _feed(self, stream: str, turns: TurnLog) -> DiscussionFeed:
        async with aclosing(self._poller.changes(stream)) as changes:
            async for _ in changes:
                debate = await asyncio.to_thread(current, self._store, stream)
                # One at a time, so that nothing waits for a slow watcher while it is erased.
                while page := await asyncio.to_thread(turns.read_on, debate, 1):
                    yield page[0]
                if debate.status is not Status.ACTIVE:
                    ended = GetDiscussionAt(id=stream, version=debate.version)
                    yield await asyncio.to_thread(self._lookups.discussion_at, ended)
                    return


def _ends_a_turn(event: events.Event) -> bool:
    failed = isinstance(event, events.AttemptFailed) and event.final
    return failed or isinstance(event, events.TurnRecorded)
