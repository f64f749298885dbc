"""Deciding whether a backup may replace the store."""

from collections.abc import Callable

from moothall.application.audit.checkpoints import Checkpoints
from moothall.application.audit.verify import Auditor
from moothall.application.erasure import pending_work
from moothall.application.messages.audit import Verify
from moothall.application.messages.fields import Request
from moothall.application.ports.erasure import OWED
from moothall.application.ports.signing import Keyring
from moothall.application.ports.store import Store
from moothall.domain.errors import Damaged, Refused
from moothall.domain.values import Value

UNDONE = "Any text erased since the backup was made is back; redact it again."
_UNTRACKED = "Redaction will not reach files exported since then."


class Restore(Request):
    replace: bool = False
    """Whatever the store holds now may be lost."""
    new_origin: bool = False
    """The log may start again under a new key, if the backup is older than its last checkpoint."""


class Restored(Value):
    debates: int
    events: int
    new_verifier_key: str | None
    warning: str


def restore(
    command: Restore,
    backup: Store,
    keyring: Keyring,
    install: Callable[[], None],
    *,
    occupied: bool,
    current: Store | None,
) -> Restored:
    """`backup` is a scratch copy, and `install` puts it in the store's place.

    `current` is the store as it stands, if it can be opened.
    """
    auditor = Auditor(backup)
    found = auditor.verify(Verify())
    if not found.ok:
        raise Damaged(f"Nothing was restored, because the backup is damaged ({found.problems[0]}).")
    notary = Checkpoints(backup, keyring, auditor)
    behind = notary.is_behind()
    if behind and not command.new_origin:
        raise Refused(
            "The backup does not extend the last checkpoint, so restoring it starts a new log "
            "origin and undoes later erasures; ask for that with --new-origin."
        )
    if occupied and not (command.replace or command.new_origin):
        raise Refused("Restoring loses whatever the store gained since the backup; add --yes.")
    tracked = current is not None and _keep_track_of_files(current, backup)
    key = notary.start_new_origin() if behind else None
    install()
    warning = UNDONE if tracked else f"{UNDONE} {_UNTRACKED}"
    return Restored(
        debates=found.debates, events=found.events, new_verifier_key=key, warning=warning
    )


def _keep_track_of_files(current: Store, backup: Store) -> bool:
    """Files exported since the backup must still be found by a later redaction."""
    try:
        with current.reading() as snapshot:
            notes = [note for note in snapshot.ledger.notes() if note.kind not in OWED]
    except Damaged:
        return False
    with backup.writing() as tx:
        for note in notes:
            if tx.find(note.stream):
                pending_work.add(tx, note)
    return True
