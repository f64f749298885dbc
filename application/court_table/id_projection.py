"""The numbers follow from the log's order alone. They trail it, so a turn pays nothing for them.

What earns a number must never change, or a rebuild would give old numbers to other things.
"""

from collections.abc import Iterator, Sequence
from typing import get_args

from moothall.application.ports.court_table_ids import Kind, Serial
from moothall.application.ports.rows import EventRow
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.domain.events import AttemptFailed, DebateImported, DebateOpened, TurnRecorded
from moothall.domain.events.agent import AgentRegistered
from moothall.domain.events.envelope import unseal
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE

_KINDS: tuple[Kind, ...] = get_args(Kind)
_BATCH = 2_000  # a long catch-up lets go of the write lock after so many events
_SLACK = 100  # so few events that earn nothing are cheaper to read again than to pass for good


def catch_up(store: Store) -> None:
    """Number everything that was stored before this call."""
    with store.reading() as snapshot:
        rows = snapshot.log_after(snapshot.numbers.position(), _SLACK)
        if len(rows) < _SLACK and not any(_earned(snapshot, rows, _last_numbers(snapshot))):
            return
    more = True
    while more:
        with store.writing() as tx:
            more = _advance(tx)


def renumber(tx: Transaction) -> None:
    """A store whose numbers nobody has asked for stays without them."""
    more = bool(tx.numbers.position())
    tx.numbers.clear()
    while more:
        more = _advance(tx)


def numbering_problem(snapshot: Snapshot) -> str | None:
    """Derive every stored row afresh from the events. Trailing the log is no problem."""
    problem = "its serial numbers do not follow from its events; run `moothall rebuild`"
    numbers, last, position = snapshot.numbers, dict.fromkeys(_KINDS, 0), 0
    if not isinstance(end := numbers.position(), int):
        return problem
    while position != end:
        rows = [row for row in snapshot.log_after(position, _BATCH) if row.position <= end]
        if not rows:
            return problem
        before, due = dict(last), list(_earned(snapshot, rows, last))
        stored = {s for kind in _KINDS for s in numbers.between(kind, before[kind] + 1, last[kind])}
        if stored != set(due):
            return problem
        position = rows[-1].position
    return None if numbers.count() == sum(last.values()) else problem


def _advance(tx: Transaction) -> bool:
    """Whether there may be more."""
    if rows := tx.log_after(tx.numbers.position(), _BATCH):
        tx.numbers.extend(list(_earned(tx, rows, _last_numbers(tx))), rows[-1].position)
    return len(rows) == _BATCH


def _last_numbers(snapshot: Snapshot) -> dict[Kind, int]:
    return {kind: snapshot.numbers.last(kind) for kind in _KINDS}


def _earned(
    snapshot: Snapshot, rows: Sequence[EventRow], last: dict[Kind, int]
) -> Iterator[Serial]:
    """Counts on from `last`, which it keeps up to date."""
    numbered: dict[str, bool] = {}
    for row in rows:
        kind: Kind
        if row.type == AgentRegistered.type:
            kind = "agent"
        elif row.type in (DebateOpened.type, DebateImported.type):
            kind, numbered[row.stream] = "debate", _is_among_agents(snapshot, row)
            if not numbered[row.stream]:
                continue
        elif row.type in (TurnRecorded.type, AttemptFailed.type):
            if row.stream not in numbered:
                numbered[row.stream] = bool(snapshot.numbers.of_stream(row.stream, limit=1))
            if not (numbered[row.stream] and _is_a_turn(row)):
                continue
            kind = "turn"
        else:
            continue
        last[kind] += 1
        yield Serial(kind, last[kind], row.stream, row.seq)


def _is_among_agents(snapshot: Snapshot, row: EventRow) -> bool:
    """An import opens with empty seats, and gives a round-robin its agents just afterwards."""
    imported = row.type == DebateImported.type
    opened = unseal(snapshot.reports.event(row.stream, 1) if imported else row.stored).event
    if not (isinstance(opened, DebateOpened) and opened.protocol.name == "round-robin"):
        return False
    speakers = [holder for holder in opened.holders if holder.seat != SCRIBE]
    debated = any(holder.seat != MODERATOR for holder in speakers)
    return imported or (debated and all(h.model and h.model.agent for h in speakers))


def _is_a_turn(row: EventRow) -> bool:
    """One spoken or failed for good. A scribe only sums up."""
    match unseal(row.stored).event:
        case TurnRecorded(seat=seat) | AttemptFailed(seat=seat, final=True):
            return seat != SCRIBE
    return False
