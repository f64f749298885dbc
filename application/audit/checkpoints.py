"""Signing checkpoints and bundles, and checking the log against earlier checkpoints."""

from moothall.application.audit.bundle_checks import UNSIGNED
from moothall.application.audit.bundles import gather
from moothall.application.audit.merkle_projection import (
    MERKLE_TREE,
    every_event,
    frontier_of,
    nodes_of,
    tree_mismatch,
)
from moothall.application.audit.verify import Auditor
from moothall.application.messages import checkpoints as messages
from moothall.application.messages.audit import Problem, Progress, Verification, Verify
from moothall.application.ports.signing import Keyring, TimeAuthority
from moothall.application.ports.store import Snapshot, Store
from moothall.application.projections.catch_up import up_to_the_last_event
from moothall.domain.errors import Damaged
from moothall.domain.proofs.bundle import Bundle
from moothall.domain.proofs.checkpoints import Checkpoint, as_signed
from moothall.domain.proofs.signed_notes import Signer, VerifierKey, to_base64

_EXTENDS = "that the log begins with the checkpoint's events, hashed afresh"
_OWN_CHECKPOINT = "that the log extends the last checkpoint that this store signed"
_NOT_CHECKED = (
    "that events after the checkpoint were not replaced or cut off, hashes and all",
    "that others were shown the same log",
    "that a reply was right, or came from the vendor named",
)


class Checkpoints:
    """The keyring is always taken before the store's write lock, so the two cannot deadlock."""

    def __init__(self, store: Store, keyring: Keyring, auditor: Auditor) -> None:
        self._store = store
        self._keyring = keyring
        self._auditor = auditor

    def verifier_key(self, _: messages.GetVerifierKey) -> messages.PublicKey:
        with self._keyring.held():
            return messages.PublicKey(key=str(self._keyring.signer().key))

    def checkpoint(self, _: messages.MakeCheckpoint) -> messages.SignedCheckpoint:
        with self._keyring.held():
            signer = self._keyring.signer()
            with up_to_the_last_event(self._store, MERKLE_TREE) as snapshot:
                today = self._next(signer, snapshot)
            note = self._sign(signer, today)
        return messages.SignedCheckpoint(
            note=note, origin=today.origin, size=today.size, root=to_base64(today.root)
        )

    def bundle(self, request: messages.ExportBundle, authority: TimeAuthority) -> Bundle:
        with self._keyring.held():
            signer = self._keyring.signer()
            with up_to_the_last_event(self._store, MERKLE_TREE) as snapshot:
                today = self._next(signer, snapshot)
                evidence = gather(snapshot, today, request, self._keyring, authority)
            return evidence.signed(signer, self._sign(signer, today))

    def verify_checkpoint(self, query: messages.VerifyCheckpoint) -> messages.Finding:
        """Also verifies the store, since the tree covers a text only through its commitment."""
        try:
            key = None if query.key is None else VerifierKey.read(query.key.strip())
            earlier = Checkpoint.read(as_signed(query.checkpoint), key, self._keyring.check)
        except Damaged as damage:
            return messages.Finding(ok=False, problem=str(damage))
        problem = self._contradiction(earlier)
        if not problem and not (store := self._auditor.verify(Verify())).ok:
            problem = f"The log extends the checkpoint, but is damaged ({store.problems[0]})."
        if problem:
            return messages.Finding(
                ok=False, problem=problem, origin=earlier.origin, size=earlier.size
            )
        return messages.Finding(
            ok=True,
            authentic=key is not None,
            origin=earlier.origin,
            size=earlier.size,
            checked=(_EXTENDS, *store.checked),
            not_checked=_NOT_CHECKED if key else (UNSIGNED, *_NOT_CHECKED),
        )

    def verify_store(self, query: Verify, progress: Progress | None = None) -> Verification:
        """A store that lost its end, or all of itself, is intact by every other check."""
        found = self._auditor.verify(query, progress)
        if query.id or not found.ok or (kept := self._keyring.kept_checkpoint()) is None:
            return found
        note, key = kept
        try:
            last = Checkpoint.read(as_signed(note), VerifierKey.read(key), self._keyring.check)
            problem = self._contradiction(last)
        except Damaged as damage:
            problem = str(damage)
        if problem is None:
            return found.model_copy(update={"checked": (*found.checked, _OWN_CHECKPOINT)})
        against = f"it fails against the last checkpoint in its `notary` folder. {problem}"
        problems = [Problem(id=None, seq=None, problem=against.rstrip("."))]
        return found.model_copy(update={"ok": False, "problems": problems})

    def is_behind(self) -> bool:
        """Whether today's log fails to extend the last checkpoint. Reads the events it covers."""
        with self._keyring.held():
            last = self._last()
            return bool(last and self._contradiction(last))

    def start_new_origin(self) -> str:
        """Sign under a new name and key from now on. Returns the new verifier key."""
        with self._keyring.held():
            with self._store.writing() as tx:
                tx.tracking.restart(MERKLE_TREE.name, version=0)
            return str(self._keyring.replace_key().key)

    def _next(self, signer: Signer, snapshot: Snapshot) -> Checkpoint:
        frontier = frontier_of(snapshot)
        if (end := snapshot.log.length()) and snapshot.tree.leaf_at(end) is None:
            raise tree_mismatch()
        today, last = Checkpoint(signer.key.name, frontier.size, frontier.root), self._last()
        if last and not today.follows(last, nodes_of(snapshot.tree)):
            raise Damaged(
                f"Nothing was signed, because the log does not extend its last checkpoint of "
                f"{last.size:,} events: it was damaged, rewritten or restored from a backup."
            )
        return today

    def _sign(self, signer: Signer, checkpoint: Checkpoint) -> str:
        """Nobody sees a checkpoint before it is kept, or a crash could let the log fork."""
        note = signer.note(checkpoint.text)
        if note != self._keyring.last_checkpoint():
            self._keyring.keep(note)
        return note

    def _last(self) -> Checkpoint | None:
        if (note := self._keyring.last_checkpoint()) is None:
            return None
        try:
            return Checkpoint.read(as_signed(note), self._keyring.signer().key, self._keyring.check)
        except Damaged:
            raise Damaged(
                "The last checkpoint, kept beside the signing key, is damaged; restore it."
            ) from None

    def _contradiction(self, checkpoint: Checkpoint) -> str | None:
        with self._store.reading() as snapshot:
            events = every_event(snapshot, snapshot.log.length())
            return checkpoint.contradiction(event.state for event in events)
