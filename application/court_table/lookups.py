"""Agents and their discussions, looked up by Court Table's ids."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice

from moothall.application.court_table.discussion_summary import DISCUSSIONS, Summary, summary_of
from moothall.application.court_table.id_projection import IDS
from moothall.application.court_table.speakers import number_of
from moothall.application.court_table.turn_log import TurnLog
from moothall.application.messages import court_table
from moothall.application.messages.commands import RetryTurn
from moothall.application.messages.court_table import LoggedTurn, NumberedAgent, NumberedDebate
from moothall.application.ports.court_table import Serial
from moothall.application.ports.store import Snapshot, Store
from moothall.application.projections.catch_up import up_to_date
from moothall.application.read_models.agents import agent_row, agent_view
from moothall.application.read_models.directory import is_within
from moothall.application.read_models.loading import load
from moothall.application.read_models.words import Words
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Conflict, InvalidInput, NotFound
from moothall.domain.rules.runs import missed_turns

_BATCH = 500


class CourtTableLookups:
    def __init__(self, store: Store) -> None:
        self._store = store

    def agents(self, _: court_table.ListNumberedAgents) -> list[NumberedAgent]:
        with up_to_date(self._store, IDS) as snapshot:
            agents = [
                NumberedAgent(**dict(agent_view(snapshot, row)), number=serial.number)
                for row in snapshot.agents()
                for serial in snapshot.numbers.of_stream(row.stream)
            ]
            seen = [agent for agent in agents if is_within(agent.workspace, snapshot.within)]
        return sorted(seen, key=lambda agent: -agent.number)

    def agent(self, query: court_table.GetNumberedAgent) -> NumberedAgent:
        with up_to_date(self._store, IDS) as snapshot:
            return _agent(snapshot, query.number)

    def number(self, query: court_table.GetNumber) -> int:
        with up_to_date(self._store, IDS) as snapshot:
            return number_of(snapshot, query.stream)

    def discussions(self, query: court_table.ListDiscussions) -> list[NumberedDebate]:
        with up_to_date(self._store, IDS, DISCUSSIONS) as snapshot:
            agent_number = cache(partial(number_of, snapshot))
            page = list(islice(_highest_first(snapshot, query.before), query.limit))
            return [
                _in_words(snapshot, serial.number, serial.stream, summary, agent_number)
                for serial, summary in reversed(page)
            ]

    def discussion(self, query: court_table.GetDiscussion) -> NumberedDebate:
        with up_to_date(self._store, IDS) as snapshot:
            return _described(snapshot, _debate(snapshot, query.number))

    def discussion_at(self, query: court_table.GetDiscussionAt) -> NumberedDebate:
        with up_to_date(self._store, IDS) as snapshot:
            debate = load(snapshot, query.id)
            then = fold(None, debate.history[: query.version]) if query.version else None
            return _described(snapshot, then or debate)

    def log(self, query: court_table.GetDiscussionLog) -> tuple[NumberedDebate, list[LoggedTurn]]:
        debate, turns = self.open_turn_log(query.number)
        found = self.discussion_at(
            court_table.GetDiscussionAt(id=debate.stream, version=debate.version)
        )
        return found, turns.read_on(debate)

    def open_turn_log(self, number: int, after: int = 0) -> tuple[Debate, TurnLog]:
        """The debate, and a reader of its turns that come after the one with this number."""
        with up_to_date(self._store, IDS) as snapshot:
            debate = _debate(snapshot, number)
            serial = (
                snapshot.numbers.find("turn", after)
                if after
                else snapshot.numbers.find("debate", number)
            )
        if serial is None or serial.stream != debate.stream:
            raise InvalidInput(f"This debate has no turn with the id {after}.")
        return debate, TurnLog(self._store, serial.seq)

    def plan_retry(self, query: court_table.PlanRetry) -> RetryTurn:
        with up_to_date(self._store, IDS) as snapshot:
            debate, agent = _debate(snapshot, query.discussion), _agent(snapshot, query.agent)
            seated = summary_of(snapshot, debate).agents
        if agent.stream not in seated.values():
            raise Conflict("That agent takes no part in this debate.")
        missed = [seat for _, seat in missed_turns(debate) if seated.get(seat) == agent.stream]
        if not missed:
            raise Conflict("That agent has no failed turn to retry.")
        return RetryTurn(id=debate.stream, seat=missed[-1], model=agent.stream)


def _agent(snapshot: Snapshot, number: int) -> NumberedAgent:
    serial = snapshot.numbers.find("agent", number)
    agent = snapshot.load_agent(serial.stream) if serial else None
    if agent is None or agent.removed or not is_within(agent.profile.workspace, snapshot.within):
        raise NotFound(f"There is no agent with the id {number}.")
    return NumberedAgent(**dict(agent_view(snapshot, agent_row(agent))), number=number)


def _debate(snapshot: Snapshot, number: int) -> Debate:
    serial = snapshot.numbers.find("debate", number)
    debate = snapshot.load(serial.stream) if serial else None
    if debate is None or debate.deleted:
        raise NotFound(f"There is no debate with the id {number}.")
    return debate


def _described(snapshot: Snapshot, debate: Debate) -> NumberedDebate:
    number, summary = partial(number_of, snapshot), summary_of(snapshot, debate)
    return _in_words(snapshot, number(debate.stream), debate.stream, summary, number)


def _in_words(
    snapshot: Snapshot,
    number: int,
    stream: str,
    summary: Summary,
    agent_number: Callable[[str], int],
) -> NumberedDebate:
    words = Words(
        snapshot, stream, [summary.topic, summary.language, summary.synthesis, summary.last_failure]
    )
    return NumberedDebate(
        number=number,
        stream=stream,
        deleted=summary.deleted,
        status=summary.status,
        pause=summary.pause,
        rounds=summary.rounds,
        max_chars=summary.max_chars,
        began_at=summary.began_at,
        updated_at=summary.updated_at,
        agents={seat: agent_number(agent) for seat, agent in summary.agents.items()},
        topic=words.of(summary.topic),
        language=words.if_any(summary.language),
        summary="\n\n".join(words.each(summary.synthesis)),
        last_failure=words.if_any(summary.last_failure),
    )


def _highest_first(snapshot: Snapshot, before: int | None) -> Iterator[tuple[Serial, Summary]]:
    """The discussions that the reader may see, and that were not deleted."""
    highest = snapshot.numbers.last("debate")
    for last in range(highest if before is None else min(highest, before - 1), 0, -_BATCH):
        serials = snapshot.numbers.between("debate", max(1, last - _BATCH + 1), last)
        docs = snapshot.discussions.of([serial.stream for serial in serials])
        for serial in reversed(serials):
            if serial.stream in docs and (snapshot.within is None or snapshot.find(serial.stream)):
                summary = Summary.read(docs[serial.stream])
                if not summary.deleted:
                    yield serial, summary
