"""Everything that a caller can ask to see. No query changes anything."""

from moothall.application.logging import touch
from moothall.application.messages import views
from moothall.application.messages.queries import (
    GetDebate,
    GetLog,
    ListDebates,
    ListProtocols,
    ReadMessage,
)
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import (
    from_read_models,
    load,
    unknown_debate,
)
from moothall.application.read_models.view_builder import debate_view, logged_fields, summary_view
from moothall.domain.errors import InvalidInput
from moothall.domain.events.envelope import commitments_of
from moothall.domain.parsing.question import Intake, read_message
from moothall.domain.protocols.catalogue import ABOUT, built_in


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
