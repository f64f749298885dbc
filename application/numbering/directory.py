"""Agents and their round-robins, looked up by serial number."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from moothall.application.agents.messages import AgentView
from moothall.application.agents.projection import agent_fields, agent_row
from moothall.application.numbering.minutes import Minutes, Speaker, Speakers, words_of
from moothall.application.numbering.ports import Serial
from moothall.application.numbering.projection import catch_up
from moothall.application.ports import Snapshot, Store
from moothall.application.queries import current, from_read_models, load
from moothall.domain.debate import Debate, fold
from moothall.domain.errors import InvalidInput, NotFound
from moothall.domain.events import AttemptFailed
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import SCRIBE


class NumberedAgent(AgentView):
    number: int


@dataclass(frozen=True)
class NumberedDebate:
    number: int
    debate: Debate
    speakers: dict[str, Speaker]
    """By seat, in the protocol's order, with no scribe."""
    topic: str
    language: str | None
    summary: str
    last_failure: str | None
    """A debater's, if the debate is paused."""


class Directory:
    def __init__(self, store: Store) -> None:
        self._store = store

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

    def debates(self) -> list[NumberedDebate]:
        """Those not deleted, by number."""
        with self._reading() as snapshot:
            numbers = snapshot.numbers
            serials = numbers.between("debate", 1, numbers.last("debate"))
            loaded = ((serial, load(snapshot, serial.stream)) for serial in serials)
            return [_described(snapshot, s, d) for s, d in loaded if not d.deleted]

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

    def minutes(self, debate: Debate, after: int = 0) -> Minutes:
        """A reader of the debate's turns that come after the one with this number."""
        with self._reading() as snapshot:
            (own,) = snapshot.numbers.of_stream(debate.stream, limit=1)
            serial = snapshot.numbers.find("turn", after) if after else own
        if serial is None or serial.stream != debate.stream:
            raise InvalidInput(f"This debate has no turn with the id {after}.")
        return Minutes(self._store, serial.seq)

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        catch_up(self._store)
        with self._store.reading() as snapshot, from_read_models():
            yield snapshot


def _described(snapshot: Snapshot, serial: Serial, debate: Debate) -> NumberedDebate:
    brief, summary, failure = debate.opened.brief, [], None
    if debate.conclusion and not debate.force_close:
        ending = debate.conclusion.event
        assembled = ending.record.summary if ending.record else ()
        summary = [ending.synthesis] if ending.synthesis else [*assembled]
    if debate.status is Status.PAUSED:
        failures = (e.event for e in reversed(debate.history) if isinstance(e.event, AttemptFailed))
        failure = next(
            (f.message for f in failures if debate.phase_of(f.step).quorum != "none"), None
        )
    topic, language, cause, *pieces = words_of(
        snapshot, debate, [brief.topic, brief.language, failure, *summary]
    )
    seated = Speakers().at(snapshot, debate, debate.version)
    return NumberedDebate(
        number=serial.number,
        debate=debate,
        speakers={
            seat: seated[seat] for seat in debate.holders if seat in seated and seat != SCRIBE
        },
        topic=topic,
        language=language or None,
        summary="\n\n".join(pieces),
        last_failure=cause or None,
    )
