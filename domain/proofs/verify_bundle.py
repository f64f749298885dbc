"""Verifying a bundle, by the numbered steps under "Bundles" in docs/reference/format.md."""

from collections.abc import Sequence
from dataclasses import dataclass

from moothall.domain.errors import Damaged
from moothall.domain.events import Event, TextsRedacted
from moothall.domain.events.envelope import Envelope, unseal
from moothall.domain.proofs.bundle import Bundle, Timestamp, read_bundle, statement
from moothall.domain.proofs.checkpoints import Checkpoint
from moothall.domain.proofs.signed_notes import Note, SignatureCheck, VerifierKey
from moothall.domain.texts import Bodies, Text, refs_in


@dataclass(frozen=True)
class OpenedBundle:
    envelopes: Sequence[Envelope[Event]]
    bodies: Bodies
    withheld: frozenset[str]
    erased: frozenset[str]
    checkpoint: Checkpoint
    authentic: bool
    """Signed by a key that the reader brought, and not merely by the one inside."""
    timestamps: Sequence[Timestamp]
    """Each one's checkpoint holds its event. Its token is still to be checked."""


def check_bundle(data: bytes, trusted: str | None, check: SignatureCheck) -> OpenedBundle:
    """Raises Damaged at the first step that fails."""
    bundle = read_bundle(data)
    key = VerifierKey.read(bundle.key)
    if trusted is not None and VerifierKey.read(trusted.strip()) != key:
        raise Damaged("The bundle was not signed by the key given.")
    checkpoint = Checkpoint.read(bundle.checkpoint, key, check)
    stated = Note.read(bundle.statement, "bundle's statement")
    if len(stated.signatures) != 1 or not stated.is_signed_by(key, check):
        raise Damaged("The bundle's statement was altered, or was not signed by its key.")
    try:
        envelopes = _proven_chain(bundle, checkpoint)
        if stated.text != statement(
            envelopes[-1], bundle.checkpoint, bundle.withheld, bundle.timestamps
        ):
            raise Damaged(
                "The bundle's events, checkpoint or withheld texts are not those it was signed for."
            )
        bodies = _bodies(bundle)
        _check_timestamps(bundle, key, check)
    except UnicodeEncodeError:
        raise Damaged("The bundle holds a string that is not Unicode text.") from None
    erased = _account_for_texts(bundle, [envelope.event for envelope in envelopes])
    withheld = frozenset(bundle.withheld)
    return OpenedBundle(
        envelopes, bodies, withheld, erased, checkpoint, trusted is not None, bundle.timestamps
    )


def _proven_chain(bundle: Bundle, checkpoint: Checkpoint) -> list[Envelope[Event]]:
    chain: list[Envelope[Event]] = []
    last_leaf = -1
    for seq, event in enumerate(bundle.events, 1):
        stored = event.stored.encode()
        if not checkpoint.holds(stored, event.leaf, list(map(bytes.fromhex, event.proof))):
            raise Damaged(f"Event {seq} of the bundle is not in the checkpoint's tree.")
        envelope = unseal(stored)
        stream, prev = (chain[-1].stream, chain[-1].hash) if chain else (envelope.stream, None)
        linked = (envelope.stream, envelope.seq, envelope.prev) == (stream, seq, prev)
        if not linked or event.leaf <= last_leaf:
            raise Damaged(f"Event {seq} of the bundle is missing or out of place.")
        chain.append(envelope)
        last_leaf = event.leaf
    return chain


def _check_timestamps(bundle: Bundle, key: VerifierKey, check: SignatureCheck) -> None:
    covered = 0
    for each in bundle.timestamps:
        if not covered < each.seq <= len(bundle.events):
            raise Damaged("The bundle's timestamps are out of order, or name no event of it.")
        covered, event = each.seq, bundle.events[each.seq - 1]
        stamped, proof = (
            Checkpoint.read(each.checkpoint, key, check),
            map(bytes.fromhex, each.proof),
        )
        if not stamped.holds(event.stored.encode(), event.leaf, list(proof)):
            raise Damaged(f"Event {each.seq} is not in the checkpoint that was timestamped.")


def _bodies(bundle: Bundle) -> Bodies:
    for text in bundle.texts:
        if not Text(text.commitment, bytes.fromhex(text.salt), text.body).is_intact():
            raise Damaged(f"The bundle's text {text.commitment[:8]} does not match its commitment.")
    return {text.commitment: text.body for text in bundle.texts}


def _account_for_texts(bundle: Bundle, events: list[Event]) -> frozenset[str]:
    """Check that every text is included, withheld or erased. Returns the erased commitments."""
    erased = frozenset(c for e in events if isinstance(e, TextsRedacted) for c in e.erased)
    kept = {ref.commitment for ref in refs_in(events)} - erased
    if bundle.withheld != sorted(kept.intersection(bundle.withheld)):
        raise Damaged("The bundle's withheld texts are not texts of this debate, in order.")
    if [text.commitment for text in bundle.texts] != sorted(kept.difference(bundle.withheld)):
        raise Damaged("A text of the bundle is missing, added or out of order.")
    return erased
