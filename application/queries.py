"""Everything that a caller can ask to see. No query changes anything."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from moothall.application import views
from moothall.application.inputs import DebateId, Name, Query, Topic
from moothall.application.log import touch
from moothall.application.ports import Snapshot, Store
from moothall.application.presenting import debate_view, logged_fields, summary_view
from moothall.domain.chain import commitments_of
from moothall.domain.debate import Debate
from moothall.domain.errors import Damaged, InvalidInput, NotFound
from moothall.domain.intake import Intake, read_message
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.catalogue import ABOUT, built_in
from moothall.domain.texts import Reader


class GetDebate(Query):
    id: DebateId


class GetLog(Query):
    id: DebateId


class ListProtocols(Query):
    name: Name | None = Field(None, description="Only this one.")


class ReadMessage(Query):
    topic: Topic


class ListDebates(Query):
    status: Status | None = None
    limit: int = Field(50, ge=1, le=1000)
    page_token: Name | None = None


def protocols(query: ListProtocols) -> views.ProtocolList:
    """Each built-in in its default shape, which is also a starting point for a new one."""
    found = map(built_in, [query.name] if query.name else ABOUT)
    return views.ProtocolList(
        protocols=[
            views.ProtocolInfo(name=p.name, about=ABOUT[p.name], definition=p) for p in found
        ]
    )


def intake(query: ReadMessage) -> Intake:
    """What opening a debate would draw from this topic, for the caller to correct."""
    return read_message(query.topic)


def unknown_debate(debate_id: str) -> NotFound:
    return NotFound(f"There is no debate with the id '{debate_id}'.")


def load(snapshot: Snapshot, debate_id: str) -> Debate:
    if debate := snapshot.load(debate_id):
        return debate
    raise unknown_debate(debate_id)


def current(store: Store, debate_id: str) -> Debate:
    with store.reading() as snapshot:
        return load(snapshot, debate_id)


def reader(snapshot: Snapshot, stream: str) -> Reader:
    return lambda refs: snapshot.texts(stream, {ref.commitment for ref in refs})


def id_of(snapshot: Snapshot, debate: Debate) -> str:
    """The readable id, or the UUID once that is erased."""
    name = debate.opened.id.commitment
    return snapshot.texts(debate.stream, [name]).get(name, debate.stream)


@contextmanager
def from_read_models() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Damaged("A read model is damaged; run `moothall rebuild`.") from error


class Queries:
    def __init__(self, store: Store) -> None:
        self._store = store

    def debate(self, query: GetDebate) -> views.DebateView:
        with self._store.reading() as snapshot:
            if stream := snapshot.find(query.id):
                touch(stream)
                with from_read_models():
                    return debate_view(snapshot, stream)
        raise unknown_debate(query.id)

    def log_length(self) -> int:
        """The position of the last event. One look at an index, however large the store."""
        with self._store.reading() as snapshot:
            return snapshot.length()

    def debates(self, query: ListDebates) -> views.DebateList:
        before = None
        if query.page_token:
            opened_at, separator, stream = query.page_token.partition("/")
            if not separator:
                raise InvalidInput("`page_token` is not one that a listing returned.")
            before = (opened_at, stream)
        with self._store.reading() as snapshot:
            rows = snapshot.states(status=query.status, before=before, limit=query.limit + 1)
            with from_read_models():
                page = [summary_view(snapshot, row) for row in rows[: query.limit]]
        token = f"{page[-1].opened_at}/{page[-1].stream}" if len(rows) > query.limit else None
        return views.DebateList(debates=page, next_page_token=token)

    def log(self, query: GetLog) -> views.Log:
        with self._store.reading() as snapshot:
            debate = load(snapshot, query.id)
            touch(debate.stream)
            commitments = dict.fromkeys(c for e in debate.history for c in commitments_of(e))
            bodies = snapshot.texts(debate.stream, commitments)
        return views.Log(
            id=bodies.get(debate.opened.id.commitment, debate.stream),
            stream=debate.stream,
            events=[views.LoggedEvent(**logged_fields(e)) for e in debate.history],
            texts={commitment: bodies.get(commitment) for commitment in commitments},
        )
