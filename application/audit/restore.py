"""Deciding whether a backup may replace the store."""

from collections.abc import Callable, Sequence

from moothall.application.audit.checkpoints import Checkpoints
from moothall.application.audit.verify import Auditor
from moothall.application.erasure import pending_work
from moothall.application.messages.audit import Restore, Restored, Verify
from moothall.application.ports.erasure import OWED
from moothall.application.ports.signing import Keyring
from moothall.application.ports.store import Store
from moothall.application.projections.projection import Projection
from moothall.domain.errors import Damaged, Refused

UNDONE = "Any text erased since the backup was made is back; redact it again."
_UNTRACKED = "Redaction will not reach files exported since then."


def restore(
    command: Restore,
    backup: Store,
    projections: Sequence[Projection],
    keyring: Keyring,
    install: Callable[[], None],
    *,
    occupied: bool,
    current: Store | None,
) -> Restored:
    """`backup` is a scratch copy, and `install` puts it in the store's place.

    `current` is the store as it stands, if it can be opened.
    """
    auditor = Auditor(backup, projections)
    found = auditor.verify(Verify())
    if not found.ok:
        raise Damaged(f"Nothing was restored, because the backup is damaged ({found.problems[0]}).")
    checkpoints = Checkpoints(backup, keyring, auditor)
    behind = checkpoints.is_behind()
    if behind and not command.new_origin:
        raise Refused(
            "The backup does not extend the last checkpoint, so restoring it starts a new log "
            "origin and undoes later erasures; ask for that with --new-origin."
        )
    if occupied and not (command.replace or command.new_origin):
        raise Refused("Restoring loses whatever the store gained since the backup; add --yes.")
    tracked = current is not None and _keep_track_of_files(current, backup)
    key = checkpoints.start_new_origin() if behind else None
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
