"""Gathering one debate's evidence from the store, and reporting on a bundle with no store."""

from dataclasses import dataclass

from moothall.application.audit.merkle_projection import nodes_of, tree_mismatch
from moothall.application.audit.stream_checks import inspect_stream
from moothall.application.messages.checkpoints import BundleFinding, ExportBundle
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.loading import unknown_debate
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Damaged
from moothall.domain.events import Event, TurnRecorded
from moothall.domain.events.envelope import Envelope
from moothall.domain.proofs.bundle import FORMAT, Bundle, ProvenEvent, SaltedText, statement
from moothall.domain.proofs.checkpoints import Checkpoint
from moothall.domain.proofs.merkle import inclusion_proof
from moothall.domain.proofs.signed_notes import SignatureCheck, Signer
from moothall.domain.proofs.verify_bundle import check_bundle
from moothall.domain.rules.moderation import erased_with, texts_of_turn

UNSIGNED = "who signed it: no key was given, and anyone can make one"
_CHECKED = (
    "every event's link, and its place in the checkpoint's tree",
    "the debate's length and head against the signed statement",
    "that every text matches its commitment, was erased on record, or is declared withheld",
)
_NOT_CHECKED = (
    "what happened after the bundle was made, or that others were shown the same log",
    "that the verdict follows from the ballots",
    "that a reply was right, or came from the vendor named",
)


@dataclass(frozen=True)
class Evidence:
    """A bundle's content, checked and not yet signed."""

    last: Envelope[Event]
    events: list[ProvenEvent]
    texts: list[SaltedText]
    withheld: list[str]

    def signed(self, signer: Signer, checkpoint: str) -> Bundle:
        return Bundle(
            format=FORMAT,
            key=str(signer.key),
            checkpoint=checkpoint,
            statement=signer.note(statement(self.last, checkpoint, self.withheld)),
            events=self.events,
            texts=self.texts,
            withheld=self.withheld,
        )


def gather(snapshot: Snapshot, checkpoint: Checkpoint, request: ExportBundle) -> Evidence:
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
    return Evidence(debate.history[-1], events, texts, withheld)


def verify_bundle(data: bytes, key: str | None, check: SignatureCheck) -> BundleFinding:
    try:
        opened = check_bundle(data, key, check)
        debate = Debate.begin(opened.envelopes[0])
    except Damaged as damage:
        return BundleFinding(ok=False, problem=str(damage))
    turns = (e.event for e in opened.envelopes if isinstance(e.event, TurnRecorded))
    return BundleFinding(
        ok=True,
        authentic=opened.authentic,
        origin=opened.checkpoint.origin,
        size=opened.checkpoint.size,
        id=opened.bodies.get(debate.opened.id.commitment, debate.stream),
        events=len(opened.envelopes),
        texts=len(opened.bodies),
        erased=len(opened.erased),
        withheld=len(opened.withheld),
        withheld_turns=tuple(t.index for t in turns if t.speech.commitment in opened.withheld),
        checked=_CHECKED,
        not_checked=_NOT_CHECKED if opened.authentic else (UNSIGNED, *_NOT_CHECKED),
    )
