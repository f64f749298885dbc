"""Deciding whether a backup may replace the store."""

from collections.abc import Callable

from moothall.application.audit.auditor import Auditor, Verify
from moothall.application.audit.notary import Notary
from moothall.application.audit.notary_ports import Keyring
from moothall.application.inputs import Request
from moothall.application.ports import Store
from moothall.domain.errors import Damaged, Refused
from moothall.domain.values import Value

UNDONE = "Any text erased since the backup was made is back; redact it again."


class Restore(Request):
    replace: bool = False
    """Whatever the store holds now may be lost."""
    new_origin: bool = False
    """The log may start again under a new key, if the backup is older than its last checkpoint."""


class Restored(Value):
    debates: int
    events: int
    new_verifier_key: str | None
    warning: str = UNDONE


def restore(
    command: Restore,
    backup: Store,
    keyring: Keyring,
    install: Callable[[], None],
    *,
    occupied: bool,
) -> Restored:
    """`backup` is a scratch copy, and `install` puts it in the store's place."""
    auditor = Auditor(backup)
    found = auditor.verify(Verify())
    if not found.ok:
        raise Damaged(f"Nothing was restored, because the backup is damaged ({found.problems[0]}).")
    notary = Notary(backup, keyring, auditor)
    behind = notary.is_behind()
    if behind and not command.new_origin:
        raise Refused(
            "The backup does not extend the last checkpoint, so restoring it starts a new log "
            "origin and undoes later erasures; ask for that with --new-origin."
        )
    if occupied and not (command.replace or command.new_origin):
        raise Refused("Restoring loses whatever the store gained since the backup; add --yes.")
    key = notary.start_new_origin() if behind else None
    install()
    return Restored(debates=found.debates, events=found.events, new_verifier_key=key)
