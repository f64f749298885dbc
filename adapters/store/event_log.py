"""The log, as an `eventsourcing` event store and its notifications, on the caller's connection."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast
from uuid import UUID

from eventsourcing.application import LRUCache
from eventsourcing.persistence import (
    AggregateRecorder,
    EventStore,
    JSONTranscoder,
    Mapper,
    Notification,
    StoredEvent,
)
from sqlalchemy import Connection, LargeBinary, func, select
from sqlalchemy import cast as sql_cast

from moothall.adapters.store import statements
from moothall.adapters.store.tables import events
from moothall.application.ports.rows import HeadRow
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope, digest, is_chain, unseal

_CACHED_DEBATES = 256
_STATE = sql_cast(events.c.state, LargeBinary)  # SQLite hands back text if text was put there
_STORED = (events.c.originator_id, events.c.originator_version, events.c.topic, _STATE)
_LAST_POSITION = statements.Prepared(select(func.max(events.c.id)))


class Recorder(AggregateRecorder):
    """Core statements in place of an ORM session, which would triple the cost of a command.

    Notifications are selected as an `ApplicationRecorder`'s are. It is not one, because its
    blocking `subscribe` cannot be had from inside a transaction.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def insert_events(self, stored_events: Sequence[StoredEvent], **_: Any) -> None:
        rows = [vars(event) | {"hash": digest(event.state)} for event in stored_events]
        statements.INSERT_EVENT.run_each(self._connection, rows)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        """Hashes are checked first, so that an edit is never taken for a newer version's work."""
        version = events.c.originator_version
        query = (
            select(*_STORED, events.c.hash)
            .where(events.c.originator_id == originator_id, version > (gt or 0))
            .order_by(version.desc() if desc else version)
            .limit(limit)
        )
        rows = self._connection.execute(query if lte is None else query.where(version <= lte)).all()
        if any(digest(state) != hashed for *_, state, hashed in rows):
            raise _damaged()
        return [StoredEvent(*row[:-1]) for row in rows]

    def select_notifications(
        self, start: int | None, limit: int, stop: int | None = None, topics: Sequence[str] = ()
    ) -> list[Notification]:
        query = select(*_STORED, events.c.id).where(events.c.id >= (start or 0))
        if stop is not None:
            query = query.where(events.c.id <= stop)
        if topics:
            query = query.where(events.c.topic.in_(topics))
        rows = self._connection.execute(query.order_by(events.c.id).limit(limit))
        return [Notification(*row) for row in rows]

    def length(self) -> int:
        return _LAST_POSITION.run(self._connection).fetchall()[0][0] or 0


class _EnvelopeMapper(Mapper[str]):
    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        envelope = cast(Envelope[Event], domain_event)
        return StoredEvent(envelope.stream, envelope.seq, envelope.event.type, envelope.stored)

    def to_domain_event(self, stored_event: StoredEvent) -> Envelope[Event]:
        return unseal(stored_event.state)


class EventLog:
    def __init__(self) -> None:
        self._mapper = _EnvelopeMapper(JSONTranscoder())
        # The library's repository keeps neither a caught-up state nor a rollback out of its cache.
        self._committed: LRUCache[str, Debate] = LRUCache(maxsize=_CACHED_DEBATES)
        self.folds: dict[str, tuple[HeadRow, Any]] = {}
        """By stream, its latest fold and the head that it was folded up to."""

    def append(self, connection: Connection, envelopes: Sequence[Envelope[Event]]) -> None:
        EventStore(self._mapper, Recorder(connection)).put(envelopes)

    def load(self, connection: Connection, stream: str, length: object, head: object) -> Debate:
        """The debate whose last event is `head`. Building on anything else would hide damage."""
        cached = self._cached(stream)
        if cached and (cached.version, cached.head) == (length, head):
            return cached
        if not (cached and isinstance(length, int) and cached.version < length):
            cached = None
        later = self._checked(connection, stream, head, gt=cached.version if cached else None)
        debate = fold(cached, _linked(cached, later))
        if debate is None or (debate.version, debate.head) != (length, head):
            raise _damaged()
        return debate

    def history(self, connection: Connection, stream: str, head: HeadRow) -> list[Envelope[Event]]:
        """A whole stream, checked as `load` checks a debate."""
        found = list(_linked(None, self._checked(connection, stream, head.head)))
        if not found or (len(found), found[-1].hash) != (head.length, head.head):
            raise _damaged()
        return found

    def event(self, connection: Connection, stream: str, seq: int) -> Envelope[Event]:
        for envelope in self._get(connection, stream, gt=seq - 1, lte=seq):
            return envelope
        raise _damaged()

    def keep(self, debate: Debate) -> None:
        """Cache a state that is known to be committed."""
        cached = self._cached(debate.stream)
        if cached is None or cached.version < debate.version:
            self._committed.put(debate.stream, debate)

    def _checked(
        self, connection: Connection, stream: str, head: object, gt: int | None = None
    ) -> list[Envelope[Event]]:
        """An event that cannot be read is a newer version's only if the chain holds around it."""
        try:
            return list(self._get(connection, stream, gt=gt))
        except NewerVersion:
            if is_chain([each.state for each in Recorder(connection).select_events(stream)], head):
                raise
            raise _damaged() from None

    def _get(
        self, connection: Connection, stream: str, gt: int | None = None, lte: int | None = None
    ) -> Iterable[Envelope[Event]]:
        found = EventStore(self._mapper, Recorder(connection)).get(stream, gt=gt, lte=lte)
        return cast(Iterable[Envelope[Event]], found)

    def _cached(self, stream: str) -> Debate | None:
        try:
            return self._committed.get(stream)
        except KeyError:
            return None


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
