"""`replay`: a stored debate, walked again under its rules."""

from moothall.application.audit.stream_checks import require_one_chain
from moothall.application.messages.audit import Replay
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import intact_texts, load_afresh
from moothall.domain.replay.report import Report, replay


class Replayer:
    def __init__(self, store: Store) -> None:
        self._store = store

    def replay(self, query: Replay) -> Report:
        with self._store.reading() as snapshot:
            if stream := snapshot.find(query.id):
                require_one_chain(snapshot.stored(stream))
            debate = load_afresh(snapshot, query.id)
            bodies = intact_texts(snapshot, debate)
        return replay(debate.history, bodies)
