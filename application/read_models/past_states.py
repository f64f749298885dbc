"""Looking back: a debate as it stood at some point, and what a speaker was shown."""

from moothall.application.messages.past_states import (
    EventPage,
    GetDebateAt,
    GetEvents,
    GetPrompt,
    PromptView,
)
from moothall.application.messages.views import DebateView, LoggedEvent
from moothall.application.ports.store import Store
from moothall.application.read_models.debate_rows import debate_rows
from moothall.application.read_models.loading import load_afresh, reader
from moothall.application.read_models.view_builder import debate_view, logged_fields, redactions_of
from moothall.domain.debate.state import Debate, fold, require_event
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.events import Contribution, TurnRecorded
from moothall.domain.prompts.shown_events import call_of, events_shown
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.moderation import texts_of_turn
from moothall.domain.texts import refs_in


class PastStates:
    def __init__(self, store: Store) -> None:
        self._store = store

    def debate_at(self, query: GetDebateAt) -> DebateView:
        with self._store.reading() as snapshot:
            now = load_afresh(snapshot, query.id)
            then = _as_of(now, query.at if isinstance(query.at, int) else _seq_at(now, query.at))
            name = now.opened.id.commitment
            rows = debate_rows(then, then.history, snapshot.texts(now.stream, [name]).get(name))
            return debate_view(snapshot, rows, now.erased)

    def events(self, query: GetEvents) -> EventPage:
        with self._store.reading() as snapshot:
            now = load_afresh(snapshot, query.id)
            redactions = redactions_of(snapshot, now)
        seq = now.version if query.around is None else query.around
        require_event(now, seq)
        start = (seq - 1) // query.limit * query.limit
        page = now.history[start : start + query.limit]
        return EventPage(
            events=[LoggedEvent(**logged_fields(envelope)) for envelope in page],
            version=now.version,
            redactions=redactions,
        )

    def prompt(self, query: GetPrompt) -> PromptView:
        with self._store.reading() as snapshot:
            now = load_afresh(snapshot, query.id)
            seq = _seq_asked_for(now, query)
            reply, call = now.history[seq - 1].event, call_of(now, seq)
            if call is None or not isinstance(reply, Contribution):
                what = f"event {seq}" if query.index is None else f"turn {query.index}"
                raise Refused(f"No model was called for {what}, so it has no prompt.")
            shown, read = call.shown, reader(snapshot, now.stream)
            then = _as_of(now, shown.as_of)
            prompt = rules_of(now).past_prompt(then, reply.step, reply.seat, read, shown)
            recorded = read(refs_in(call)).values()
        return PromptView(
            index=reply.index if isinstance(reply, TurnRecorded) else None,
            seq=seq,
            seat=reply.seat,
            model=reply.model,
            system=prompt.system,
            user=prompt.user,
            reply_schema=prompt.schema,
            shown=shown,
            events=events_shown(now, shown),
            exact=not prompt.texts & now.erased,
            proved=prompt.digest in recorded,
        )


def _seq_asked_for(debate: Debate, query: GetPrompt) -> int:
    if query.index is not None:
        texts_of_turn(debate, query.index)  # refuses a turn that is not there
        return debate.turns[query.index].seq
    assert query.event is not None
    require_event(debate, query.event)
    return query.event


def _as_of(debate: Debate, seq: int) -> Debate:
    require_event(debate, seq)
    then = fold(None, debate.history[:seq])
    assert then is not None
    return then


def _seq_at(debate: Debate, when: str) -> int:
    if when < (opened := debate.history[0].at):
        raise InvalidInput(f"The debate was not opened until {opened}.")
    return next((e.seq - 1 for e in debate.history if e.at > when), debate.version)
