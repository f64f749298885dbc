"""Agents and their round-robins, looked up by serial number."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from moothall.application.court_table.discussion_summary import Outline, outline_of
from moothall.application.court_table.id_projection import catch_up
from moothall.application.court_table.turn_log import TurnLog, words_of
from moothall.application.messages.agents import AgentView
from moothall.application.messages.commands import RetryTurn
from moothall.application.ports.court_table_ids import Serial
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.agents import agent_fields, agent_row
from moothall.application.read_models.loading import current, from_read_models, load
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Conflict, InvalidInput, NotFound
from moothall.domain.rules.runs import missed_turns


class NumberedAgent(AgentView):
    number: int


@dataclass(frozen=True)
class ListedDebate:
    number: int
    outline: Outline
    topic: str
    language: str | None
    summary: str
    last_failure: str | None


@dataclass(frozen=True)
class NumberedDebate(ListedDebate):
    debate: Debate


class CourtTableLookups:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._outlines: dict[str, Outline] = {}

    def agents(self) -> list[NumberedAgent]:
        """Those not removed, newest first."""
        with self._reading() as snapshot:
            agents = [
                NumberedAgent(**agent_fields(snapshot, row), number=serial.number)
                for row in snapshot.agents()
                for serial in snapshot.numbers.of_stream(row.stream)
            ]
        return sorted(agents, key=lambda agent: -agent.number)

    def agent(self, number: int) -> NumberedAgent:
        with self._reading() as snapshot:
            serial = snapshot.numbers.find("agent", number)
            agent = snapshot.load_agent(serial.stream) if serial else None
            if agent is None or agent.removed:
                raise NotFound(f"There is no agent with the id {number}.")
            return NumberedAgent(**agent_fields(snapshot, agent_row(agent)), number=number)

    def number_of(self, stream: str) -> int:
        with self._reading() as snapshot:
            return snapshot.numbers.of_stream(stream, limit=1)[0].number

    def debates(self) -> list[ListedDebate]:
        """Those not deleted, by number. A debate's events are read again only if it has grown."""
        with self._reading() as snapshot:
            numbers = snapshot.numbers
            serials = numbers.between("debate", 1, numbers.last("debate"))
            outlined = ((serial, self._outline(snapshot, serial.stream)) for serial in serials)
            return [_listed(snapshot, s, outline) for s, outline in outlined if not outline.deleted]

    def debate(self, number: int) -> NumberedDebate:
        with self._reading() as snapshot:
            serial = snapshot.numbers.find("debate", number)
            if serial is None or (debate := load(snapshot, serial.stream)).deleted:
                raise NotFound(f"There is no debate with the id {number}.")
            return _described(snapshot, serial, debate)

    def debate_at(self, debate_id: str, version: int | None = None) -> NumberedDebate:
        """A debate that has a number, as it stood after so many events or as it stands."""
        with self._reading() as snapshot:
            debate = load(snapshot, debate_id)
            then = fold(None, debate.history[:version]) if version else None
            (serial,) = snapshot.numbers.of_stream(debate.stream, limit=1)
            return _described(snapshot, serial, then or debate)

    def latest(self, stream: str) -> Debate:
        return current(self._store, stream)

    def minutes(self, debate: Debate, after: int = 0) -> TurnLog:
        """A reader of the debate's turns that come after the one with this number."""
        with self._reading() as snapshot:
            (own,) = snapshot.numbers.of_stream(debate.stream, limit=1)
            serial = snapshot.numbers.find("turn", after) if after else own
        if serial is None or serial.stream != debate.stream:
            raise InvalidInput(f"This debate has no turn with the id {after}.")
        return TurnLog(self._store, serial.seq)

    def retry_of(self, debate_number: int, agent_number: int) -> RetryTurn:
        """The command that asks the agent, as it is set up now, for its latest failed turn."""
        found, agent = self.debate(debate_number), self.agent(agent_number)
        own = {seat for seat, by in found.outline.speakers.items() if by.stream == agent.stream}
        if not own:
            raise Conflict("That agent takes no part in this debate.")
        missed = [seat for _, seat in missed_turns(found.debate) if seat in own]
        if not missed:
            raise Conflict("That agent has no failed turn to retry.")
        return RetryTurn(id=found.debate.stream, seat=missed[-1], model=agent.stream)

    def _outline(self, snapshot: Snapshot, stream: str) -> Outline:
        outline = self._outlines.get(stream)
        if outline is None or outline.head != snapshot.head(stream):
            outline = self._outlines[stream] = outline_of(snapshot, load(snapshot, stream))
        return outline

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        catch_up(self._store)
        with self._store.reading() as snapshot, from_read_models():
            yield snapshot


def _listed(snapshot: Snapshot, serial: Serial, outline: Outline) -> ListedDebate:
    refs = [outline.brief.topic, outline.brief.language, outline.last_failure, *outline.summary]
    topic, language, cause, *pieces = words_of(snapshot, outline.stream, refs)
    return ListedDebate(
        number=serial.number,
        outline=outline,
        topic=topic,
        language=language or None,
        summary="\n\n".join(pieces),
        last_failure=cause or None,
    )


def _described(snapshot: Snapshot, serial: Serial, debate: Debate) -> NumberedDebate:
    listed = _listed(snapshot, serial, outline_of(snapshot, debate))
    return NumberedDebate(**vars(listed), debate=debate)
