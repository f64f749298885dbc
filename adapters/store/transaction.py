"""The store's reads and writes, each on a connection that is already inside a transaction."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, Table, func, select, union

from moothall.adapters.store import statements, tables
from moothall.adapters.store.backend import Backend, Query
from moothall.adapters.store.court_table_rows import DiscussionRows, NumberRows
from moothall.adapters.store.delivery_rows import SqlDeliveryRows, altered_deliveries
from moothall.adapters.store.event_log import EventLog, Recorder
from moothall.adapters.store.ledger import SqlLedger
from moothall.adapters.store.report_rows import SqlReportRows
from moothall.adapters.store.search.stored_index import StoredIndex
from moothall.adapters.store.session_rows import SqlSessionRows
from moothall.adapters.store.state_rows import SqlListings
from moothall.adapters.store.statements import CHANGING, batches
from moothall.adapters.store.tracking import SqlTracking
from moothall.adapters.store.tree_rows import TreeRows
from moothall.application.ports.rows import (
    AgentRow,
    DecisionRow,
    EntryRow,
    EventRow,
    HeadRow,
    ReadModels,
    RequestRow,
    StateRow,
)
from moothall.application.ports.search import SearchRow
from moothall.application.ports.store import StoredStream
from moothall.domain.agent import Agent, fold_agent
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.texts import Bodies, Text

T = TypeVar("T")


class SqlSnapshot(SqlListings):
    def __init__(self, connection: Connection, log: EventLog, backend: Backend) -> None:
        super().__init__(connection)
        self._log = log
        self._backend = backend
        self.latest: Debate | None = None
        """The state to cache once this transaction has ended well."""

    @property
    def search(self) -> StoredIndex:
        return StoredIndex(self.connection, self.within)

    @property
    def log(self) -> Recorder:
        return Recorder(self.connection)

    @property
    def tracking(self) -> SqlTracking:
        return SqlTracking(self.connection)

    @property
    def tree(self) -> TreeRows:
        return TreeRows(self.connection, self._backend)

    @property
    def ledger(self) -> SqlLedger:
        return SqlLedger(self.connection, self._backend, self.within)

    @property
    def numbers(self) -> NumberRows:
        return NumberRows(self.connection)

    @property
    def discussions(self) -> DiscussionRows:
        return DiscussionRows(self.connection)

    @property
    def sessions(self) -> SqlSessionRows:
        return SqlSessionRows(self.connection)

    def report(self, name: str) -> SqlReportRows:
        return SqlReportRows(self.connection, self._backend, name, self.within)

    def deliveries(self, webhook: str) -> SqlDeliveryRows:
        return SqlDeliveryRows(self.connection, webhook)

    def altered_deliveries(self) -> list[tuple[str, int]]:
        return altered_deliveries(self.connection)

    def find(self, debate_id: str) -> str | None:
        return found[0] if (found := self._found(debate_id)) else None

    def load(self, debate_id: str) -> Debate | None:
        found = self._found(debate_id)
        self.latest = self._log.load(self.connection, *found) if found else None
        return self.latest

    def _found(self, debate_id: str) -> tuple[str, object, object] | None:
        """The debate's stream, length and head."""
        rows = statements.FIND.run(self.connection, id=debate_id).fetchall()
        seen = (row for row in rows if self.within is None or row[0] in self.within)
        return next(((stream, length, head) for _, stream, length, head in seen), None)

    def folded(self, stream: str, fold: Callable[[Sequence[Envelope[Event]]], T]) -> T:
        head, known = self.head(stream), self._log.folds.get(stream)
        if known and known[0] == head:
            return cast(T, known[1])
        state = fold(self.history(stream))
        if head:
            self._log.folds[stream] = head, state
        return state

    def texts(self, stream: str, commitments: Collection[str]) -> Bodies:
        """Each is checked as it is read, so no view or prompt carries a forged text."""
        rows = statements.TEXTS.rows(self.connection, commitments, stream=stream)
        rows = [row for row in rows if not Text(*row).is_blank()]
        if not all(Text(*row).is_intact() for row in rows):
            raise Damaged("A stored text was altered; run `moothall verify` to see where.")
        return {commitment: body for commitment, _, body in rows}

    def read_models(self, stream: str) -> ReadModels:
        entries = list(map(EntryRow._make, self._rows(tables.entries, stream)))
        return ReadModels(self.state(stream), entries, self.decision(stream))

    def state(self, stream: str) -> StateRow | None:
        rows = statements.STATE.run(self.connection, stream=stream).fetchall()
        return next(map(StateRow._make, rows), None)

    def decision(self, stream: str) -> DecisionRow | None:
        return next(map(DecisionRow._make, self._rows(tables.decisions, stream)), None)

    def find_agent(self, name_key: str) -> str | None:
        found = statements.FIND_AGENT.run(self.connection, name=name_key).fetchall()
        return found[0][0] if found else None

    def load_agent(self, stream: str) -> Agent | None:
        history = self.history(stream)
        return fold_agent(history) if history else None

    def head(self, stream: str) -> HeadRow | None:
        return next((HeadRow._make(row[1:]) for row in self._rows(tables.heads, stream)), None)

    def event(self, stream: str, seq: int) -> Envelope[Event]:
        return self._log.event(self.connection, stream, seq)

    def history(self, stream: str) -> Sequence[Envelope[Event]]:
        if head := self.head(stream):
            return self._log.history(self.connection, stream, head)
        if self._rows(tables.events, stream):
            raise Damaged("A stream has lost its head; run `moothall verify`.")
        return []

    def agents(self) -> list[AgentRow]:
        name = tables.agents.c.name
        query = select(tables.agents).where(name.is_not(None)).order_by(name)
        return list(map(AgentRow._make, self.connection.execute(query)))

    def sealed_token(self, stream: str) -> bytes | None:
        return next((sealed for _, sealed in self._rows(tables.tokens, stream)), None)

    def streams(self) -> Iterator[str]:
        heads = tables.heads
        others = (heads, tables.texts, tables.requests, tables.tokens, *tables.READ_MODELS)
        named = union(select(tables.events.c.originator_id), *(select(t.c.stream) for t in others))
        (stream,) = named.subquery().c
        query = select(stream).outerjoin(heads, heads.c.stream == stream).where(stream.is_not(None))
        in_order = query.order_by(heads.c.position.nulls_first(), stream)
        return (stream for (stream,) in self.scan(in_order))

    def streams_holding(self, body: str) -> list[str]:
        texts = tables.texts.c
        return list(self.connection.scalars(select(texts.stream).where(texts.body == body)))

    def stored(self, stream: str) -> StoredStream:
        try:
            texts = [Text(*row[1:]) for row in self._rows(tables.texts, stream)]
            return StoredStream(
                stream=stream,
                head=self.head(stream),
                events=list(map(EventRow._make, self._rows(tables.events, stream))),
                texts=[text for text in texts if not text.is_blank()],
                blanked=[text.commitment for text in texts if text.is_blank()],
                read_models=self.read_models(stream),
                requests=self.requests(stream),
                search=self.search.stored(stream),
                agent=next(map(AgentRow._make, self._rows(tables.agents, stream)), None),
                sealed_token=self.sealed_token(stream),
            )
        except self._backend.unreadable as error:
            raise Damaged(f"The rows of the stream {stream} cannot be read.") from error

    def flaw_in_pages(self) -> str | None:
        return self._backend.flaw_in_pages(self.connection)

    def first_gap(self) -> int | None:
        position = tables.events.c.id
        expected = func.row_number().over(order_by=position).label("expected")
        numbered = select(position, expected).subquery()
        gap = select(numbered.c.expected).where(numbered.c.id != numbered.c.expected).limit(1)
        return self.connection.scalar(gap)

    def requests(self, stream: str) -> Sequence[RequestRow]:
        return list(map(RequestRow._make, self._rows(tables.requests, stream)))

    def scan(self, query: Query) -> Iterator[Any]:
        return self._backend.scan(self.connection, query)

    def _rows(self, table: Table, stream: str) -> Sequence[Any]:
        rows: list[Any] = statements.rows_of(table).run(self.connection, stream=stream).fetchall()
        return rows


class SqlTransaction(SqlSnapshot):
    def append(
        self, debate: Debate, events: Sequence[Envelope[Event]], texts: Sequence[Text]
    ) -> None:
        self._append(events, texts)
        self.latest = debate

    def append_event(self, event: Envelope[Event], texts: Sequence[Text] = ()) -> None:
        self._append([event], texts)

    def append_to_agent(
        self, event: Envelope[Event], texts: Sequence[Text], sealed_token: bytes | None
    ) -> None:
        self._append([event], texts)
        if sealed_token == self.sealed_token(event.stream):
            return
        # Emptying the table wipes its pages, so no copy of the old ciphertext stays behind.
        tokens: dict[str, bytes | None] = dict(
            self.connection.execute(select(tables.tokens)).tuples().all()
        )
        self.connection.execute(tables.tokens.delete())
        for stream, sealed in (tokens | {event.stream: sealed_token}).items():
            if sealed:
                self.connection.execute(
                    tables.tokens.insert(), {"stream": stream, "sealed": sealed}
                )

    def _append(self, events: Sequence[Envelope[Event]], texts: Sequence[Text]) -> None:
        connection, last = self.connection, events[-1]
        stream = last.stream
        self._log.append(connection, events)
        write_head = statements.INSERT_HEAD if events[0].seq == 1 else statements.UPDATE_HEAD
        write_head.run(connection, stream=stream, of=stream, length=last.seq, head=last.hash)
        statements.INSERT_TEXT.run_each(
            connection,
            [
                {"stream": stream, "commitment": t.commitment, "salt": t.salt, "body": t.body}
                for t in texts
            ],
        )

    def erase(self, stream: str, commitments: Collection[str]) -> None:
        of_stream = tables.texts.update().where(tables.texts.c.stream == stream)
        of_stream = of_stream.values(salt=b"", body="")
        for batch in batches(commitments):
            self.connection.execute(of_stream.where(tables.texts.c.commitment.in_(batch)))

    def project(self, rows: ReadModels) -> None:
        connection = self.connection
        if rows.state:
            self._put_state(rows.state)
        statements.INSERT_ENTRY.run_each(connection, [row._asdict() for row in rows.entries])
        if rows.decision:
            statements.INSERT_DECISION.run(connection, **rows.decision._asdict())

    def delete_rows(self, stream: str) -> None:
        self._delete_all_but_the_name(stream)
        statements.BLANK_NAMES.run(self.connection, of=stream, held=None)

    def replace_rows(self, rows: ReadModels) -> None:
        assert rows.state is not None
        self._delete_all_but_the_name(rows.state.stream)
        self.project(rows)

    def _delete_all_but_the_name(self, stream: str) -> None:
        for table in (tables.states, tables.entries, tables.decisions, tables.agents):
            statements.deletion_from(table).run(self.connection, stream=stream)

    def _put_state(self, state: StateRow) -> None:
        connection, of, status = self.connection, state.stream, state.status
        now = {"of": of, **{name: getattr(state, name) for name in CHANGING}}
        if not (
            statements.UPDATE_DOC.run(connection, still=status, **now).rowcount
            or statements.UPDATE_STATE.run(connection, status=status, **now).rowcount
        ):
            statements.INSERT_STATE.run(connection, **state._asdict())
            self._put_name(of, state.name)
        elif state.name is None:
            self._put_name(of, None)

    def _put_name(self, stream: str, name: str | None) -> None:
        """Another stream that has the name is damaged, and loses it."""
        if [(stream, name)] != self._rows(tables.names, stream):
            statements.BLANK_NAMES.run(self.connection, of=stream, held=name)
            if name is not None:
                statements.INSERT_NAME.run(self.connection, stream=stream, name=name)

    def index(self, row: SearchRow) -> None:
        self.search.put(row)

    def project_agent(self, row: AgentRow) -> None:
        """Another agent that has the name is damaged, and loses it."""
        agents, run = tables.agents, self.connection.execute
        run(agents.update().where(agents.c.name == (row.name or "")).values(name=None))
        statements.deletion_from(agents).run(self.connection, stream=row.stream)
        run(agents.insert(), row._asdict())

    def clear_index(self) -> bool:
        return self.search.clear()

    def request(self, key: str) -> RequestRow | None:
        query = select(tables.requests).where(tables.requests.c.key == key)
        return next(map(RequestRow._make, self.connection.execute(query).all()), None)

    def remember(self, request: RequestRow) -> None:
        requests = tables.requests
        change = requests.update().where(requests.c.key == request.key)
        fields = {name: value for name, value in request._asdict().items() if name != "key"}
        if not self.connection.execute(change, fields).rowcount:
            self.connection.execute(requests.insert(), request._asdict())
