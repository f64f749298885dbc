"""Court Table's integer ids, as a projection. They follow from the log's order alone.

What earns a number must never change, or a rebuild would give old numbers to other things.
"""

from collections.abc import Iterator, Sequence
from typing import get_args

from eventsourcing.persistence import Notification

from moothall.application.ports.court_table import Kind, Serial
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.projections.projection import Projection
from moothall.domain.events import AttemptFailed, DebateImported, DebateOpened, TurnRecorded
from moothall.domain.events.agent import AgentRegistered
from moothall.domain.events.envelope import unseal
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE

_KINDS: tuple[Kind, ...] = get_args(Kind)


class _Ids(Projection):
    name, description = "court_table_ids", "serial numbering"
    topics = (
        AgentRegistered.type,
        DebateOpened.type,
        DebateImported.type,
        TurnRecorded.type,
        AttemptFailed.type,
    )

    def apply(self, tx: Transaction, notifications: Sequence[Notification]) -> None:
        last = {kind: tx.numbers.last(kind) for kind in _KINDS}
        tx.numbers.add(list(_earned(tx, notifications, last)))

    def clear(self, tx: Transaction) -> bool:
        return tx.numbers.clear()

    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        numbers, last = snapshot.numbers, dict.fromkeys(_KINDS, 0)
        for batch in self.batches(snapshot, position):
            before, due = dict(last), set(_earned(snapshot, batch, last))
            if due != {s for k in _KINDS for s in numbers.between(k, before[k] + 1, last[k])}:
                return False
        return numbers.count() == sum(last.values())


IDS = _Ids()


def _earned(
    snapshot: Snapshot, notifications: Sequence[Notification], last: dict[Kind, int]
) -> Iterator[Serial]:
    """Number these events, counting on from `last` and keeping that up to date."""
    numbered: dict[str, bool] = {}
    for each in notifications:
        stream = str(each.originator_id)
        kind: Kind
        if each.topic == AgentRegistered.type:
            kind = "agent"
        elif each.topic in (DebateOpened.type, DebateImported.type):
            kind, numbered[stream] = "debate", begins_a_discussion(snapshot, each)
            if not numbered[stream]:
                continue
        else:
            if stream not in numbered:
                numbered[stream] = bool(snapshot.numbers.of_stream(stream, limit=1))
            if not (numbered[stream] and _is_a_turn(each)):
                continue
            kind = "turn"
        last[kind] += 1
        yield Serial(kind, last[kind], stream, each.originator_version)


def begins_a_discussion(snapshot: Snapshot, notification: Notification) -> bool:
    """A discussion is a round-robin among agents. An import gets its agents just after opening."""
    imported = notification.topic == DebateImported.type
    if not (imported or notification.topic == DebateOpened.type):
        return False
    first = (
        snapshot.event(str(notification.originator_id), 1)
        if imported
        else unseal(notification.state)
    )
    opened = first.event
    if not (isinstance(opened, DebateOpened) and opened.protocol.name == "round-robin"):
        return False
    speakers = [holder for holder in opened.holders if holder.seat != SCRIBE]
    debated = any(holder.seat != MODERATOR for holder in speakers)
    return imported or (debated and all(h.model and h.model.agent for h in speakers))


def _is_a_turn(notification: Notification) -> bool:
    """Whether it is a debater's turn or final failure. The scribe's summary is neither."""
    match unseal(notification.state).event:
        case TurnRecorded(seat=seat) | AttemptFailed(seat=seat, final=True):
            return seat != SCRIBE
    return False
