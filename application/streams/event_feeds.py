"""The events of a debate or of the whole log: history first, and then each as it is stored."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import aclosing
from functools import partial
from typing import NamedTuple

from moothall.application.logging import touch
from moothall.application.messages.caller import Caller
from moothall.application.messages.streams import Fed, FedEvent, Feed, WatchDebate, WatchLog
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.loading import load
from moothall.application.read_models.view_builder import logged_fields
from moothall.application.streams.audience import Audience, audience_of
from moothall.application.streams.log_poller import LogPoller
from moothall.domain.errors import InvalidInput
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope, unseal
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.rules.seat_owners import hidden_events
from moothall.domain.texts import commitments_in
from moothall.domain.webhooks.registry import WEBHOOKS_STREAM

_PAGE = 50  # all that a watcher who has stopped reading keeps in memory


class _Page(NamedTuple):
    events: list[Fed]
    audiences: Mapping[str, Audience]
    last: bool = False


class Feeds:
    def __init__(self, store: Store, poller: LogPoller) -> None:
        self._store = store
        self._poller = poller
        self._reads: dict[tuple[str | None, int, int], asyncio.Task[_Page]] = {}

    def of_debate(self, query: WatchDebate, caller: Caller) -> Feed:
        """Ends after the last event of a debate that is over. Bad input is refused at once."""
        with self._store.reading() as snapshot:
            debate = load(snapshot, query.id)
        touch(debate.stream)
        _require_seen(query.after, debate.version, "debate")
        return self._feed(debate.stream, query.after, partial(_of_debate, debate.stream), caller)

    def of_log(self, query: WatchLog, caller: Caller) -> Feed:
        """What the caller may not read is left out, so the positions have gaps."""
        with self._store.reading() as snapshot:
            _require_seen(query.after, snapshot.log.length(), "log")
        return self._feed(None, query.after, _of_log, caller)

    async def _feed(
        self, stream: str | None, after: int, read: Callable[[Snapshot, int], _Page], caller: Caller
    ) -> Feed:
        """A debate's feed has no gaps: at a blind reply it waits until the caller may read it."""
        async with aclosing(self._poller.changes(stream)) as changes:
            async for _ in changes:
                waiting = False
                while not waiting:
                    erasures = self._poller.erasures
                    page = await self._shared(stream, after, read)
                    for fed in page.events:
                        if page.audiences[fed.event.stream].includes(caller, fed.event.seq):
                            yield fed
                        elif waiting := stream is not None:
                            break
                        after = fed.cursor
                        if erasures != self._poller.erasures:
                            break  # the rest of the page may hold what was erased
                    else:
                        if page.last:
                            return
                        if len(page.events) < _PAGE:
                            break

    async def _shared(
        self, stream: str | None, after: int, read: Callable[[Snapshot, int], _Page]
    ) -> _Page:
        """Watchers at the same place share a read, unless it began before the latest news."""

        def read_page() -> _Page:
            with self._store.reading() as snapshot:
                return read(snapshot, after)

        key = stream, after, self._poller.tick
        if key not in self._reads:
            self._reads[key] = asyncio.create_task(asyncio.to_thread(read_page))
            self._reads[key].add_done_callback(lambda _: self._reads.pop(key))
        return await asyncio.shield(self._reads[key])


def _require_seen(after: int, length: int, what: str) -> None:
    if after > length:
        raise InvalidInput(f"The {what} has only {length:,} events, so none came after {after:,}.")


def _of_debate(stream: str, snapshot: Snapshot, after: int) -> _Page:
    debate = load(snapshot, stream)
    events = [Fed(e.seq, _fed(snapshot, e)) for e in debate.history[after : after + _PAGE]]
    last = debate.status not in UNFINISHED and after + _PAGE >= debate.version
    return _Page(events, {stream: Audience(debate.workspace, hidden=hidden_events(debate))}, last)


def _of_log(snapshot: Snapshot, after: int) -> _Page:
    notifications = snapshot.log.select_notifications(after + 1, _PAGE)
    events = [Fed(each.id, _fed(snapshot, unseal(each.state))) for each in notifications]
    streams = {fed.event.stream for fed in events}
    return _Page(events, {stream: audience_of(snapshot, stream) for stream in streams})


def _fed(snapshot: Snapshot, envelope: Envelope[Event]) -> FedEvent:
    """A webhook's texts, its URL and sealed secret, are sent to nobody."""
    commitments = [] if envelope.stream == WEBHOOKS_STREAM else commitments_in(envelope.event)
    bodies = snapshot.texts(envelope.stream, commitments)
    texts = {commitment: bodies.get(commitment) for commitment in commitments}
    return FedEvent(**logged_fields(envelope), stream=envelope.stream, texts=texts)
