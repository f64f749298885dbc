"""Gathering one debate's evidence from the store."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from moothall.application.audit.merkle_projection import nodes_of, tree_mismatch
from moothall.application.audit.stream_checks import inspect_stream
from moothall.application.messages.checkpoints import ExportBundle
from moothall.application.ports.signing import Keyring, Stamped, TimeAuthority
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.loading import unknown_debate
from moothall.domain.debate.state import fold
from moothall.domain.errors import Damaged
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.proofs.bundle import (
    FORMAT,
    TIMESTAMPED,
    Bundle,
    ProvenEvent,
    SaltedText,
    Timestamp,
    statement,
)
from moothall.domain.proofs.checkpoints import Checkpoint
from moothall.domain.proofs.merkle import Nodes, inclusion_proof
from moothall.domain.proofs.signed_notes import Signer, to_base64
from moothall.domain.rules.moderation import erased_with, texts_of_turn


@dataclass(frozen=True)
class Evidence:
    """A bundle's content, checked and not yet signed."""

    last: Envelope[Event]
    events: list[ProvenEvent]
    texts: list[SaltedText]
    withheld: list[str]
    timestamps: list[Timestamp]

    def signed(self, signer: Signer, checkpoint: str) -> Bundle:
        return Bundle(
            format=TIMESTAMPED if self.timestamps else FORMAT,
            key=str(signer.key),
            checkpoint=checkpoint,
            statement=signer.note(statement(self.last, checkpoint, self.withheld, self.timestamps)),
            events=self.events,
            texts=self.texts,
            withheld=self.withheld,
            timestamps=self.timestamps,
        )


def gather(
    snapshot: Snapshot,
    checkpoint: Checkpoint,
    request: ExportBundle,
    keyring: Keyring,
    authority: TimeAuthority,
) -> Evidence:
    if not (stream := snapshot.find(request.id)):
        raise unknown_debate(request.id)
    stored = snapshot.stored(stream)
    found = inspect_stream(stored)
    if flaw := found.flaw:
        raise Damaged(f"Nothing was signed, because the debate is damaged: {flaw.problem}.")
    debate = fold(None, found.events)
    assert debate is not None
    # All that redacting those turns would erase, or their words would stay in the bundle.
    spoken = [ref for index in request.withhold for ref in texts_of_turn(debate, index)]
    withheld = erased_with(debate, spoken)

    tree, events = snapshot.tree, []
    nodes = nodes_of(tree)
    for row in stored.events:
        if (leaf := tree.leaf_at(row.position)) is None:
            raise tree_mismatch()
        proof = inclusion_proof(nodes, leaf, checkpoint.size)
        if not checkpoint.holds(row.stored, leaf, proof):
            raise tree_mismatch()
        path = [node.hex() for node in proof]
        events.append(ProvenEvent(leaf=leaf, stored=row.stored.decode(), proof=path))

    kept = {text.commitment: text for text in stored.texts}
    texts = [
        SaltedText(
            commitment=commitment, salt=kept[commitment].salt.hex(), body=kept[commitment].body
        )
        for commitment in sorted(kept.keys() - withheld)
    ]
    return Evidence(
        debate.history[-1], events, texts, withheld, _timestamps(keyring, authority, nodes, events)
    )


def _timestamps(
    keyring: Keyring, authority: TimeAuthority, nodes: Nodes, events: Sequence[ProvenEvent]
) -> list[Timestamp]:
    """For each event, the earliest token that covers it."""
    sizes, last_covered = keyring.stamped_sizes(), {}
    for seq, event in enumerate(events, 1):
        if (place := bisect_right(sizes, event.leaf)) < len(sizes):
            last_covered[sizes[place]] = seq
    timestamps = []
    for size, seq in last_covered.items():
        (note, token), event = _checked(keyring, authority, size), events[seq - 1]
        proof = inclusion_proof(nodes, event.leaf, size)
        stamped = Checkpoint.read(note, keyring.signer().key, keyring.check)
        if not stamped.holds(event.stored.encode(), event.leaf, proof):
            raise Damaged(f"Nothing was signed, because the timestamp at {size} is of another log.")
        path = [node.hex() for node in proof]
        timestamps.append(Timestamp(seq=seq, proof=path, checkpoint=note, token=to_base64(token)))
    return timestamps


def _checked(keyring: Keyring, authority: TimeAuthority, size: int) -> Stamped:
    try:
        note, token = stamped = keyring.stamped(size)
        authority.time_of(token, note.encode(), None)
    except (Damaged, OSError):
        raise Damaged(
            f"Nothing was signed, because the timestamp {size}.tsr in the `notary` folder, or its "
            "checkpoint, is damaged; restore the two, or remove them."
        ) from None
    return stamped
