"""Reading a numbered debate's turns, spoken or failed, from wherever the reader left off."""

from moothall.application.court_table.id_projection import IDS
from moothall.application.court_table.speakers import Speakers, number_of
from moothall.application.messages.court_table import LoggedTurn
from moothall.application.ports.store import Snapshot, Store
from moothall.application.projections.catch_up import up_to_date
from moothall.application.read_models.documents import damaged_read_model
from moothall.application.read_models.words import Words
from moothall.domain import events
from moothall.domain.debate.state import Debate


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
        with up_to_date(self._store, IDS) as snapshot:
            serials = snapshot.numbers.of_stream(debate.stream, self._after, limit)
            turns = [serial for serial in serials if serial.seq <= debate.version]
            return [self._turn(snapshot, debate, turn.number, turn.seq) for turn in turns]

    def _turn(self, snapshot: Snapshot, debate: Debate, number: int, seq: int) -> LoggedTurn:
        for passed in debate.history[self._seen : seq]:
            self._calls += isinstance(passed.event, events.Contribution)
            if isinstance(passed.event, events.RoleHandedOff):
                self._retrying = passed.event.by == "retry"
        self._seen = self._after = seq
        envelope = debate.history[seq - 1]
        event, at = envelope.event, envelope.at
        if not isinstance(event, events.TurnRecorded | events.AttemptFailed):
            raise damaged_read_model()
        latency_ms = event.call.latency_ms if event.call else 0
        timings = debate.imported.event.timings if debate.imported else ()
        if retold := event.call is None and self._calls <= len(timings):
            at, latency_ms = timings[self._calls - 1].at, timings[self._calls - 1].latency_ms
        text = event.speech if isinstance(event, events.TurnRecorded) else event.message
        speaker = self._speakers.at(snapshot, debate, seq).get(event.seat)
        return LoggedTurn(
            number=number,
            agent=number_of(snapshot, speaker.stream) if speaker else 0,
            agent_name=speaker.name if speaker else event.seat,
            seat=event.seat,
            phase=event.step.phase,
            words=Words(snapshot, debate.stream, text).of(text),
            fault=event.fault if isinstance(event, events.AttemptFailed) else None,
            retried=self._retrying,
            retold=retold,
            at=at,
            latency_ms=latency_ms,
        )
