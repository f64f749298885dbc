"""The texts that one run has read. Its seats are shown much the same ones, phase after phase."""

from collections.abc import Iterable

from moothall.application.ports.store import Snapshot
from moothall.domain.debate.state import Debate
from moothall.domain.texts import Bodies, Reader, TextRef


class Recall:
    def __init__(self) -> None:
        self._bodies: dict[str, str] = {}

    def reader(self, snapshot: Snapshot, debate: Debate) -> Reader:
        """`debate` must be as the snapshot has it, for it says what has been erased."""
        bodies = self._bodies = {c: b for c, b in self._bodies.items() if c not in debate.erased}

        def read(refs: Iterable[TextRef]) -> Bodies:
            if unread := {ref.commitment for ref in refs} - bodies.keys():
                bodies.update(snapshot.texts(debate.stream, unread))
            return bodies

        return read
