"""What the owner of a seat may not read yet."""

from collections.abc import Mapping
from contextlib import suppress

from moothall.application.messages.caller import Caller
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.documents import State
from moothall.application.read_models.loading import load
from moothall.domain.errors import Damaged
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.rules.seat_owners import hidden_events


def hidden_in(snapshot: Snapshot, stream: str) -> Mapping[str, frozenset[int]]:
    """By owner, as the debate stands now. One that is damaged takes no more turns to protect."""
    row = snapshot.state(stream)
    with suppress(Damaged):
        if row and row.status in UNFINISHED and any(s.owner for s in State.read(row.doc).seats):
            return hidden_events(load(snapshot, stream))
    return {}


def hidden_from(snapshot: Snapshot, stream: str, caller: Caller) -> frozenset[int]:
    """Nothing is hidden from a caller on this machine, who has the store itself."""
    hidden = {} if caller.local else hidden_in(snapshot, stream)
    return hidden.get(caller.actor.name, frozenset())
