"""`replay`: a stored debate or a bundle's, walked again under its rules."""

from moothall.application.inputs import DebateId, Query
from moothall.application.ports import Snapshot, Store
from moothall.application.queries import load
from moothall.domain.debate import Debate
from moothall.domain.errors import Damaged
from moothall.domain.proofs.checking import check_bundle
from moothall.domain.proofs.notes import SignatureCheck
from moothall.domain.replay import Report, replay
from moothall.domain.texts import Bodies


class Replay(Query):
    id: DebateId


def intact_texts(snapshot: Snapshot, debate: Debate) -> Bodies:
    """Every text, checked first: an altered one must not be vouched for or salted afresh."""
    texts = snapshot.stored(debate.stream).texts
    if not all(text.is_intact() for text in texts):
        raise Damaged("A text of the debate was altered; run `moothall verify`.")
    return {text.commitment: text.body for text in texts}


class Replayer:
    def __init__(self, store: Store) -> None:
        self._store = store

    def replay(self, query: Replay) -> Report:
        with self._store.reading() as snapshot:
            debate = load(snapshot, query.id)
            bodies = intact_texts(snapshot, debate)
        return replay(debate.history, bodies)


def replay_bundle(data: bytes, key: str | None, check: SignatureCheck) -> Report:
    """Raises Damaged unless it is intact and, if a key is given, signed by that key."""
    opened = check_bundle(data, key, check)
    return replay(opened.envelopes, opened.bodies, opened.withheld)
