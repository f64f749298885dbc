"""The store's recent debates by status, and what can be done in one of them."""

from collections.abc import Callable
from functools import partial

from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import SignOff
from moothall.application.messages.overview import (
    GetNextSteps,
    GetOverview,
    NextSteps,
    Overview,
    Shortlist,
)
from moothall.application.ports.rows import StateRow
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.due_reply import due_reply
from moothall.application.read_models.loading import load
from moothall.application.read_models.view_builder import summary_view
from moothall.domain.agent import Agent
from moothall.domain.api_keys import ANONYMOUS
from moothall.domain.debate.state import Debate
from moothall.domain.events import AttemptFailed
from moothall.domain.lifecycle import UNFINISHED, Status
from moothall.domain.rules.given_votes import why_not_counted
from moothall.domain.rules.runs import missed_turns

_Rows = Callable[..., list[StateRow]]


class Overviews:
    def __init__(self, store: Store) -> None:
        self._store = store

    def overview(self, query: GetOverview, caller: Caller) -> Overview:
        with self._store.reading() as snapshot:
            counts, limit = snapshot.count_states(), query.limit

            def shortlist(found: list[StateRow], total: int) -> Shortlist:
                return Shortlist(debates=[summary_view(snapshot, r) for r in found], total=total)

            def listed(rows: _Rows, *statuses: Status, due: bool = False) -> Shortlist:
                total = sum(counts.get((status, due), 0) for status in statuses)
                # Looking for more rows than there are would read the whole table.
                return shortlist(rows(limit=min(limit, total)) if total else [], total)

            name = caller.actor.name
            signs_in = frozenset() if name == ANONYMOUS else caller.within(SignOff.needs)
            active, paused = snapshot.active_states, Status.PAUSED
            return Overview(
                total=sum(counts.values()),
                running=listed(partial(active, by_model=True), Status.ACTIVE, due=True),
                waiting=listed(partial(active, by_model=False), Status.ACTIVE),
                paused=listed(partial(snapshot.states, status=paused, before=None), paused),
                concluded=listed(snapshot.concluded_states, Status.DECIDED, Status.STALEMATE),
                yours=shortlist(*snapshot.waiting_for(name, limit)),
                to_sign_off=shortlist(*snapshot.to_sign_off(name, signs_in, limit)),
            )

    def next_steps(self, query: GetNextSteps) -> NextSteps:
        with self._store.reading() as snapshot:
            debate = load(snapshot, query.id)
            agents, due = _agents_seated(snapshot, debate), due_reply(snapshot, debate)
        return NextSteps(
            grouping={
                phase.name: debate.protocol.grouping(phase) for phase in debate.protocol.phases
            },
            rounds=debate.protocol.rounds,
            asker=debate.asker,
            due=due,
            concluded_as=debate.conclusion.event.status if debate.conclusion else None,
            not_counted=_not_counted(debate),
            can_pick=not debate.protocol.phases[-1].seats,
            retryable=_retryable(debate) if debate.status in UNFINISHED else [],
            agents={seat: agent.name for seat, agent in agents.items()},
            agents_gone=[seat for seat, agent in agents.items() if agent.removed],
        )


def _agents_seated(snapshot: Snapshot, debate: Debate) -> dict[str, Agent]:
    streams = {seat: m.agent for seat, m in debate.holders.items() if m and m.agent}
    agents = {stream: snapshot.load_agent(stream) for stream in set(streams.values())}
    own = {s: a for s, a in agents.items() if a and a.profile.workspace in (None, debate.workspace)}
    return {seat: own[stream] for seat, stream in streams.items() if stream in own}


def _not_counted(debate: Debate) -> str | None:
    if not debate.turns or (debate.ballots and debate.ballots[-1].seq > debate.turns[-1].seq):
        return None
    return why_not_counted(debate, debate.turns[-1].event)


def _retryable(debate: Debate) -> list[int]:
    latest = {seat: step for step, seat in missed_turns(debate)}
    return [
        envelope.seq
        for envelope in debate.history
        if isinstance(failure := envelope.event, AttemptFailed)
        and latest.get(failure.seat) == failure.step
    ]
