"""The `eventsourcing` application that holds the log, on the caller's own connection."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn, cast
from uuid import UUID

from eventsourcing.application import Application, LRUCache
from eventsourcing.persistence import ApplicationRecorder, Mapper, Notification, StoredEvent
from eventsourcing.utils import Environment
from sqlalchemy import Connection, func, select

from moothall.adapters.store import statements
from moothall.adapters.store.tables import events
from moothall.application.ports import LogRow
from moothall.domain.chain import Envelope, digest, unseal
from moothall.domain.debate import Debate, fold
from moothall.domain.errors import Damaged
from moothall.domain.events import Event

_CACHED_DEBATES = 256
_STORED = (events.c.originator_id, events.c.originator_version, events.c.topic, events.c.state)

_connection: ContextVar[Connection] = ContextVar("connection")


class _Recorder(ApplicationRecorder):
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
            select(*_STORED)
            .where(events.c.originator_id == originator_id, version > (gt or 0))
            .order_by(version.desc() if desc else version)
            .limit(limit)
        )
        if lte is not None:
            query = query.where(version <= lte)
        return [StoredEvent(*row) for row in _connection.get().execute(query)]

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Notification]:
        position = events.c.id
        query = select(*_STORED, position).order_by(position).limit(limit)
        if start is not None:
            query = query.where(position >= start if inclusive_of_start else position > start)
        if stop is not None:
            query = query.where(position <= stop)
        if topics:
            query = query.where(events.c.topic.in_(topics))
        return [Notification(*row) for row in _connection.get().execute(query)]

    def max_notification_id(self) -> int | None:
        last: int | None = _connection.get().scalar(select(func.max(events.c.id)))
        return last

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("A connection is lent for one transaction; use the Follower.")


class _EnvelopeMapper(Mapper[str]):
    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        envelope = cast(Envelope[Event], domain_event)
        return StoredEvent(envelope.stream, envelope.seq, envelope.event.type, envelope.stored)

    def to_domain_event(self, stored_event: StoredEvent) -> Envelope[Event]:
        return unseal(stored_event.state)


class EventLog(Application[str]):
    def __init__(self) -> None:
        # The library's own cache keeps neither a caught-up state nor a rollback out.
        self._committed: LRUCache[str, Debate] = LRUCache(maxsize=_CACHED_DEBATES)
        super().__init__()

    def construct_env(self, name: str, env: Any = None) -> Environment:
        return Environment(name)  # no variable in the user's environment may rewire the log

    def construct_mapper(self) -> Mapper[str]:
        return _EnvelopeMapper(self.construct_transcoder())

    def construct_recorder(self) -> _Recorder:
        return _Recorder()

    def append(self, connection: Connection, envelopes: Sequence[Envelope[Event]]) -> None:
        with _using(connection):
            self.events.put(envelopes)

    def load(self, connection: Connection, stream: str, length: object, head: object) -> Debate:
        """The debate whose last event is `head`. Building on anything else would hide damage."""
        cached = self._cached(stream)
        if cached and (cached.version, cached.head) == (length, head):
            return cached
        if not (cached and isinstance(length, int) and cached.version < length):
            cached = None
        with _using(connection):
            later = self.events.get(stream, gt=cached.version if cached else None)
        debate = fold(cached, _linked(cached, cast(Iterable[Envelope[Event]], later)))
        if debate is None or (debate.version, debate.head) != (length, head):
            raise _damaged()
        return debate

    def history(
        self, connection: Connection, stream: str, length: object, head: object
    ) -> list[Envelope[Event]]:
        """The whole of a short stream, checked as `load` checks a debate."""
        with _using(connection):
            found = list(_linked(None, cast(Iterable[Envelope[Event]], self.events.get(stream))))
        if not found or (len(found), found[-1].hash) != (length, head):
            raise _damaged()
        return found

    def after(self, connection: Connection, position: int, limit: int) -> list[LogRow]:
        with _using(connection):
            found = self.recorder.select_notifications(position, limit, inclusive_of_start=False)
        return [
            LogRow(n.id, str(n.originator_id), n.originator_version, n.topic, n.state)
            for n in found
        ]

    def length(self, connection: Connection) -> int:
        with _using(connection):
            return self.recorder.max_notification_id() or 0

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
