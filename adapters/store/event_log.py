"""The `eventsourcing` event store that holds the log, on the caller's own connection."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, cast
from uuid import UUID

from eventsourcing.application import LRUCache
from eventsourcing.persistence import (
    AggregateRecorder,
    EventStore,
    JSONTranscoder,
    Mapper,
    StoredEvent,
)
from sqlalchemy import Connection, select

from moothall.adapters.store import statements
from moothall.adapters.store.tables import events
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Damaged
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope, digest, unseal

_CACHED_DEBATES = 256

_connection: ContextVar[Connection] = ContextVar("connection")


class _Recorder(AggregateRecorder):
    """Core statements in place of an ORM session, which would triple the cost of a command."""

    def insert_events(self, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        rows = [vars(event) | {"hash": digest(event.state)} for event in stored_events]
        statements.INSERT_EVENT.run_each(_connection.get(), rows)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        version = events.c.originator_version
        query = (
            select(events.c.originator_id, version, events.c.topic, events.c.state)
            .where(events.c.originator_id == originator_id, version > (gt or 0))
            .order_by(version.desc() if desc else version)
            .limit(limit)
        )
        if lte is not None:
            query = query.where(version <= lte)
        return [StoredEvent(*row) for row in _connection.get().execute(query)]


class _EnvelopeMapper(Mapper[str]):
    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        envelope = cast(Envelope[Event], domain_event)
        return StoredEvent(envelope.stream, envelope.seq, envelope.event.type, envelope.stored)

    def to_domain_event(self, stored_event: StoredEvent) -> Envelope[Event]:
        return unseal(stored_event.state)


class EventLog:
    def __init__(self) -> None:
        self._events = EventStore(_EnvelopeMapper(JSONTranscoder()), _Recorder())
        # The library's repository keeps neither a caught-up state nor a rollback out of its cache.
        self._committed: LRUCache[str, Debate] = LRUCache(maxsize=_CACHED_DEBATES)

    def append(self, connection: Connection, envelopes: Sequence[Envelope[Event]]) -> None:
        with _using(connection):
            self._events.put(envelopes)

    def load(self, connection: Connection, stream: str, length: object, head: object) -> Debate:
        """The debate whose last event is `head`. Building on anything else would hide damage."""
        cached = self._cached(stream)
        if cached and (cached.version, cached.head) == (length, head):
            return cached
        if not (cached and isinstance(length, int) and cached.version < length):
            cached = None
        with _using(connection):
            later = self._events.get(stream, gt=cached.version if cached else None)
        debate = fold(cached, _linked(cached, cast(Iterable[Envelope[Event]], later)))
        if debate is None or (debate.version, debate.head) != (length, head):
            raise _damaged()
        return debate

    def history(
        self, connection: Connection, stream: str, length: object, head: object
    ) -> list[Envelope[Event]]:
        """The whole of a short stream, checked as `load` checks a debate."""
        with _using(connection):
            found = list(_linked(None, cast(Iterable[Envelope[Event]], self._events.get(stream))))
        if not found or (len(found), found[-1].hash) != (length, head):
            raise _damaged()
        return found

    def keep(self, debate: Debate) -> None:
        """Cache a state that is known to be committed."""
        cached = self._cached(debate.stream)
        if cached is None or cached.version < debate.version:
            self._committed.put(debate.stream, debate)

    def _cached(self, stream: str) -> Debate | None:
        try:
            return self._committed.get(stream)
        except KeyError:
            return None


@contextmanager
def _using(connection: Connection) -> Iterator[None]:
    token = _connection.set(connection)
    try:
        yield
    finally:
        _connection.reset(token)


def _linked(
    debate: Debate | None, envelopes: Iterable[Envelope[Event]]
) -> Iterator[Envelope[Event]]:
    prev = debate.head if debate else None
    for envelope in envelopes:
        if envelope.prev != prev:
            raise _damaged()
        prev = envelope.hash
        yield envelope


def _damaged() -> Damaged:
    return Damaged("The record is damaged; run `moothall verify` to see where.")
