"""Everything that a caller can ask to see. No query changes anything."""

from collections.abc import Iterator
from itertools import islice

from moothall.application.logging import touch
from moothall.application.messages import views
from moothall.application.messages.caller import Caller
from moothall.application.messages.queries import (
    GetDebate,
    GetLog,
    ListDebates,
)
from moothall.application.ports.rows import StateRow
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.blind_replies import hidden_from
from moothall.application.read_models.documents import State
from moothall.application.read_models.loading import (
    load_afresh,
    unknown_debate,
)
from moothall.application.read_models.view_builder import (
    debate_view,
    logged_fields,
    redactions_of,
    summary_view,
    without_replies,
)
from moothall.domain.errors import InvalidInput
from moothall.domain.texts import commitments_in

_BATCH = 500


class Queries:
    def __init__(self, store: Store) -> None:
        self._store = store

    def debate(self, query: GetDebate, caller: Caller | None = None) -> views.DebateView:
        with self._store.reading() as snapshot:
            if stream := snapshot.find(query.id):
                touch(stream)
                reader = caller.actor.name if caller else None
                view = debate_view(snapshot, snapshot.read_models(stream), reader=reader)
                hidden = hidden_from(snapshot, stream, caller) if caller else ()
                return without_replies(view, hidden) if hidden else view
        raise unknown_debate(query.id)

    def log_length(self) -> int:
        """The position of the last event. One look at an index, however large the store."""
        with self._store.reading() as snapshot:
            return snapshot.log.length()

    def debates(self, query: ListDebates) -> views.DebateList:
        before = None
        if query.page_token:
            opened_at, separator, stream = query.page_token.partition("/")
            if not separator:
                raise InvalidInput("`page_token` is not one that a listing returned.")
            before = (opened_at, stream)
        with self._store.reading() as snapshot:
            if query.tag:
                rows = list(
                    islice(_tagged(snapshot, query.tag, query.status, before), query.limit + 1)
                )
            else:
                rows = snapshot.states(status=query.status, before=before, limit=query.limit + 1)
            page = [summary_view(snapshot, row) for row in rows[: query.limit]]
        token = f"{page[-1].opened_at}/{page[-1].stream}" if len(rows) > query.limit else None
        return views.DebateList(debates=page, next_page_token=token)

    def log(self, query: GetLog) -> views.Log:
        with self._store.reading() as snapshot:
            debate = load_afresh(snapshot, query.id)
            touch(debate.stream)
            commitments = commitments_in([envelope.event for envelope in debate.history])
            bodies = snapshot.texts(debate.stream, commitments)
            redactions = redactions_of(snapshot, debate)
        return views.Log(
            id=bodies.get(debate.opened.id.commitment, debate.stream),
            stream=debate.stream,
            events=[views.LoggedEvent(**logged_fields(e)) for e in debate.history],
            texts={commitment: bodies.get(commitment) for commitment in commitments},
            redactions=redactions,
        )


def _tagged(
    snapshot: Snapshot, tag: str, status: str | None, before: tuple[str, str] | None
) -> Iterator[StateRow]:
    """A tag is an erasable text, and so is in no index: debates are read until a page is full."""
    while rows := snapshot.states(status=status, before=before, limit=_BATCH):
        for row in rows:
            if tags := State.read(row.doc).brief.tags:
                words = snapshot.texts(row.stream, commitments_in(tags)).values()
                if tag.casefold() in map(str.casefold, words):
                    yield row
        before = rows[-1].opened_at, rows[-1].stream
