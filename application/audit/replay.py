"""`replay`: a stored debate or a bundle's, walked again under its rules."""

from moothall.application.messages.audit import Replay
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import intact_texts, load
from moothall.domain.proofs.signed_notes import SignatureCheck
from moothall.domain.proofs.verify_bundle import check_bundle
from moothall.domain.replay.report import Report, replay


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
