"""Cleanup after a redaction: rewrite exported files, then scrub the database's own bytes."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from moothall.application.erasure import pending_work
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import DECISIONS, Swept, Track
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import FileOutcome
from moothall.application.ports.erasure import FORMER_ID, OWED, SCRUB_NAMES, SCRUBS, Files, Note
from moothall.application.ports.store import Store
from moothall.application.projections.catch_up import catch_up, position_of
from moothall.application.read_models.loading import load
from moothall.application.read_models.projections import SEARCH
from moothall.application.read_models.queries import Queries
from moothall.domain.errors import MoothallError

_RETRY_SECONDS = 5
_REMOVED_AT_ONCE = 200
_UNFINISHED = ("pending", "changed")
_UNNAMED = "a file on the server"


class Cleanup:
    def __init__(self, store: Store, queries: Queries, files: Files) -> None:
        self._store = store
        self._queries = queries
        self._files = files
        self._retry_at: float | None = 0
        """None while no cleanup is known to be pending, so that turns need not read the ledger."""
        self._unreported: list[FileOutcome] = []
        """Changed files that a background sweep left alone, to report to the next caller."""

    @contextmanager
    def exporting(self, debate_id: str) -> Iterator[Track]:
        with self._files.exclusively(wait=True):
            with self._store.reading() as snapshot:
                stream = load(snapshot, debate_id).stream
            yield partial(self._track, stream)

    def catch_up(self) -> None:
        """Retry any pending cleanup, without waiting for other readers or writers."""
        due = self._retry_at is not None and time.monotonic() >= self._retry_at
        if due:
            swept = self.sweep(wait=False)
            self._unreported = [file for file in swept.files if file.result == "changed"]
            if swept.scrub == "pending":
                self._retry_at = time.monotonic() + _RETRY_SECONDS

    def sweep_for(self, caller: Caller) -> Swept:
        """A remote caller learns what became of each file, but not where it is."""
        if caller.local:
            return self.sweep()
        swept = self.sweep(named=False)
        files = [file.model_copy(update={"path": _UNNAMED}) for file in swept.files]
        return swept.model_copy(update={"files": files})

    def sweep(self, *, wait: bool = True, named: bool = True) -> Swept:
        """Do pending cleanup. Never raises: the redaction is committed; failures stay pending."""
        files: list[FileOutcome] = []
        self._retry_at, done = None, False
        with suppress(MoothallError):
            done = not self._owed() or self._settle(files, wait=wait, reported=wait and named)
        if not done:
            self._retry_at = 0
        untold, self._unreported = [file for file in self._unreported if file not in files], []
        return Swept(scrub="done" if done else "pending", files=[*untold, *files])

    def _owed(self) -> list[Note]:
        with self._store.reading() as snapshot:
            return snapshot.ledger.owed()

    def _settle(self, files: list[FileOutcome], *, wait: bool, reported: bool) -> bool:
        with self._files.exclusively(wait=wait):
            owed = self._owed()  # a redaction that commits after this is left to its own sweep
            stale = {note.stream for note in owed if note.kind not in SCRUBS}
            by_stream: dict[str, list[Note]] = defaultdict(list)
            for note in owed:
                by_stream[note.stream].append(note)
            for stream in sorted(stale):
                with suppress(MoothallError):  # a damaged debate must not hold up the others
                    outcomes = self._refresh(stream, by_stream[stream], reported)
                    files += outcomes
                    if all(outcome.result != "pending" for outcome in outcomes):
                        stale.remove(stream)
            # Last, because the notes just removed held paths and ids.
            scrubs = [note for note in owed if note.kind in SCRUBS]
            if scrubs and not self._scrub(scrubs, wait=wait):
                return False
            self._remove([note for note in scrubs if note.stream not in stale])
            return not stale

    def _scrub(self, scrubs: Sequence[Note], *, wait: bool) -> bool:
        with self._store.reading() as snapshot:
            half_cleared = position_of(snapshot, SEARCH) is None
        if half_cleared:  # clearing an index moves its rows, and wipes their copies only at the end
            catch_up(self._store, SEARCH)
        return self._store.scrub(wait=wait, names=any(n.kind == SCRUB_NAMES for n in scrubs))

    def _refresh(self, stream: str, owed: Sequence[Note], reported: bool) -> list[FileOutcome]:
        debate = self._queries.debate(GetDebate(id=stream))
        written = self._written(stream)
        outcomes = self._files.refresh_decisions(
            debate,
            folders=[note.place for note in written if note.kind == DECISIONS],
            former_ids=[note.place for note in owed if note.kind == FORMER_ID],
        )
        if any(note.kind in SCRUBS for note in owed):  # a force close leaves exports as they were
            for place in sorted({note.place for note in written if note.kind != DECISIONS}):
                versions = [note for note in written if note.place == place]
                fresh: list[Note] = []
                track = partial(self._track, stream, into=fresh)
                if outcome := self._files.refresh_export(debate, versions, track):
                    outcomes.append(outcome)
                # A changed file stays on the ledger until somebody has been told of it.
                if not outcome or outcome.result not in (("pending",) if reported else _UNFINISHED):
                    self._remove(
                        [old for old in versions if old._replace(checksum="") not in fresh]
                    )
        if all(outcome.result != "pending" for outcome in outcomes):
            self._remove([note for note in owed if note.kind not in SCRUBS])
        return outcomes

    def _written(self, stream: str) -> list[Note]:
        with self._store.reading() as snapshot:
            return [note for note in snapshot.ledger.notes(stream) if note.kind not in OWED]

    def _track(
        self, stream: str, kind: str, place: str, digest: str, into: list[Note] | None = None
    ) -> None:
        note = Note(stream, kind, place, digest)
        with self._store.writing() as tx:
            pending_work.add(tx, note)
        if into is not None:
            into.append(note)

    def _remove(self, notes: Sequence[Note]) -> None:
        for start in range(0, len(notes), _REMOVED_AT_ONCE):
            with self._store.writing() as tx:
                tx.ledger.remove(notes[start : start + _REMOVED_AT_ONCE])
