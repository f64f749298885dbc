"""Reading a numbered debate's turns, spoken or failed, from wherever the reader left off."""

from collections.abc import Sequence
from typing import NamedTuple

from moothall.application.court_table.id_projection import catch_up
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.loading import from_read_models
from moothall.domain import events
from moothall.domain.debate.state import Debate
from moothall.domain.events.agent import AgentDescribed
from moothall.domain.events.fields import Fault
from moothall.domain.texts import ERASED, TextRef


class Speaker(NamedTuple):
    number: int
    """0 if no agent ever held the seat, as in a fork from the very start of an import."""
    stream: str
    name: str
    """As it was when the agent took the seat."""


class LoggedTurn(NamedTuple):
    number: int
    speaker: Speaker
    seat: str
    phase: str
    words: str
    """What was said, or with a `fault` why nothing was."""
    fault: Fault | None
    retried: bool
    retold: bool
    """It was imported, so its time and latency are claims."""
    at: str
    latency_ms: int


class Speakers:
    """Who held each seat. If anything but an agent took one over, the last agent stands for it."""

    def __init__(self) -> None:
        self._seated: dict[str, Speaker] = {}
        self._seen = 0

    def at(self, snapshot: Snapshot, debate: Debate, seq: int) -> dict[str, Speaker]:
        """`seq` never goes back."""
        for envelope in debate.history[self._seen : seq]:
            event = envelope.event
            holders = event.holders if isinstance(event, events.DebateOpened) else ()
            for holder in [event.holder] if isinstance(event, events.SeatReassigned) else holders:
                if holder.model and holder.model.agent:
                    self._seated[holder.seat] = _speaker(snapshot, holder.model.agent, envelope.at)
        self._seen = seq
        return self._seated


class TurnLog:
    """Each event is looked at once, so a new turn costs the same however long the debate is."""

    def __init__(self, store: Store, after: int) -> None:
        self._store = store
        self._after = after
        self._speakers = Speakers()
        self._seen = self._calls = 0
        self._retrying = False

    def read_on(self, debate: Debate, limit: int | None = None) -> list[LoggedTurn]:
        """The next turns, as far as this state of the debate goes."""
        catch_up(self._store)
        with self._store.reading() as snapshot, from_read_models():
            serials = snapshot.numbers.of_stream(debate.stream, self._after, limit)
            turns = [serial for serial in serials if serial.seq <= debate.version]
            return [self._minute(snapshot, debate, turn.number, turn.seq) for turn in turns]

    def _minute(self, snapshot: Snapshot, debate: Debate, number: int, seq: int) -> LoggedTurn:
        for passed in debate.history[self._seen : seq]:
            self._calls += isinstance(passed.event, events.Contribution)
            if isinstance(passed.event, events.RoleHandedOff):
                self._retrying = passed.event.by == "retry"
        self._seen = self._after = seq
        envelope = debate.history[seq - 1]
        event, at = envelope.event, envelope.at
        assert isinstance(event, events.TurnRecorded | events.AttemptFailed)
        latency_ms = event.call.latency_ms if event.call else 0
        timings = debate.imported.event.timings if debate.imported else ()
        if retold := event.call is None and self._calls <= len(timings):
            at, latency_ms = timings[self._calls - 1].at, timings[self._calls - 1].latency_ms
        text = event.speech if isinstance(event, events.TurnRecorded) else event.message
        seated = self._speakers.at(snapshot, debate, seq)
        return LoggedTurn(
            number=number,
            speaker=seated.get(event.seat) or Speaker(0, "", event.seat),
            seat=event.seat,
            phase=event.step.phase,
            words=words_of(snapshot, debate.stream, [text])[0],
            fault=event.fault if isinstance(event, events.AttemptFailed) else None,
            retried=self._retrying,
            retold=retold,
            at=at,
            latency_ms=latency_ms,
        )


def words_of(snapshot: Snapshot, stream: str, refs: Sequence[TextRef | None]) -> list[str]:
    """Empty for None. The refs may be older than a redaction that the snapshot has seen."""
    bodies = snapshot.texts(stream, [ref.commitment for ref in refs if ref])
    return [bodies.get(ref.commitment, ERASED) if ref else "" for ref in refs]


def _speaker(snapshot: Snapshot, stream: str, at: str) -> Speaker:
    names = [
        envelope.event.profile.name
        for envelope in snapshot.history(stream)
        if isinstance(envelope.event, AgentDescribed) and (envelope.seq == 1 or envelope.at <= at)
    ]
    return Speaker(snapshot.numbers.of_stream(stream)[0].number, stream, names[-1])
