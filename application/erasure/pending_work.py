"""Writing and checking the ledger of pending cleanup, which cannot be rebuilt from the log."""

from moothall.application.idempotency import digest_of
from moothall.application.ports.erasure import FORMER_ID, REFRESH, SCRUB, SCRUB_NAMES, Note
from moothall.application.ports.store import Snapshot, Transaction
from moothall.domain.debate.draft import Draft
from moothall.domain.events import TextsRedacted


def add(tx: Transaction, note: Note) -> None:
    tx.ledger.add(_with_checksum(note))


def record_pending(tx: Transaction, draft: Draft) -> None:
    """Note the cleanup that a redaction or force close needs, in its transaction, before saving."""
    debate, last = draft.debate, draft.events[-1]
    add(tx, Note(debate.stream, REFRESH, str(last.seq)))
    if isinstance(last.event, TextsRedacted):
        nameless = (name := debate.opened.id).commitment in last.event.erased
        add(tx, Note(debate.stream, SCRUB_NAMES if nameless else SCRUB, str(last.seq)))
        if nameless:
            add(tx, Note(debate.stream, FORMER_ID, draft.read([name])[name.commitment]))


def is_sound(snapshot: Snapshot) -> bool:
    return all(note == _with_checksum(note) for note in snapshot.ledger.notes())


def _with_checksum(note: Note) -> Note:
    return note._replace(checksum=digest_of(*map(str, note[:-1])))
