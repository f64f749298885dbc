"""The list of discussions, as a projection. Its rows point at texts, and hold no words."""

from collections.abc import Sequence

from eventsourcing.persistence import Notification

from moothall.application.court_table.id_projection import begins_a_discussion
from moothall.application.court_table.speakers import Speakers
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.projections.projection import Projection, skipping_damage
from moothall.application.read_models.documents import Document
from moothall.application.read_models.loading import load_stream
from moothall.domain.debate.state import Debate
from moothall.domain.events import AttemptFailed
from moothall.domain.events.fields import PauseCause
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import SCRIBE
from moothall.domain.search.relevance import synthesis_of
from moothall.domain.texts import TextRef


class Summary(Document):
    deleted: bool
    status: Status
    pause: PauseCause | None = None
    rounds: int
    max_chars: int | None = None
    began_at: str
    updated_at: str
    agents: dict[str, str]
    """Their streams, by seat, in the protocol's order and with no scribe."""
    topic: TextRef
    language: TextRef | None = None
    synthesis: tuple[TextRef, ...]
    last_failure: TextRef | None = None
    """A debater's, if the debate is paused."""


class _Discussions(Projection):
    """Any event of a discussion has its summary written afresh, as the debate now stands."""

    name, description = "court_table_discussions", "list of discussions"

    def apply(self, tx: Transaction, notifications: Sequence[Notification]) -> None:
        changed = tx.discussions.holding({str(each.originator_id) for each in notifications})
        for stream in sorted(changed | _begun(tx, notifications)):
            with skipping_damage(self, stream):
                tx.discussions.put(stream, summary_of(tx, load_stream(tx, stream)).dump())

    def clear(self, tx: Transaction) -> bool:
        return tx.discussions.clear()

    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        """The row of a debate that has grown since is written again before it is read."""
        stored = snapshot.discussions.all()
        due = {s for batch in self.batches(snapshot, position) for s in _begun(snapshot, batch)}
        return stored.keys() == due and all(
            Summary.same(doc, summary_of(snapshot, load_stream(snapshot, stream)).dump())
            for stream, doc in stored.items()
            if (head := snapshot.head(stream)) and head.position <= position
        )


DISCUSSIONS = _Discussions()


def summary_of(snapshot: Snapshot, debate: Debate) -> Summary:
    seated = Speakers().at(snapshot, debate, debate.version)
    began_at, updated_at = _times(debate)
    return Summary(
        deleted=debate.deleted,
        status=debate.status,
        pause=debate.pause.cause if debate.pause else None,
        rounds=debate.protocol.rounds,
        max_chars=debate.opened.limits.chars,
        began_at=began_at,
        updated_at=updated_at,
        agents={s: seated[s].stream for s in debate.holders if s in seated and s != SCRIBE},
        topic=debate.opened.brief.topic,
        language=debate.opened.brief.language,
        synthesis=synthesis_of(debate) if debate.conclusion and not debate.force_close else (),
        last_failure=_last_failure(debate) if debate.status is Status.PAUSED else None,
    )


def _begun(snapshot: Snapshot, notifications: Sequence[Notification]) -> set[str]:
    return {
        str(each.originator_id) for each in notifications if begins_a_discussion(snapshot, each)
    }


def _times(debate: Debate) -> tuple[str, str]:
    """An import's own time says nothing of when the debate took place."""
    first, last = debate.history[0].at, debate.history[-1].at
    if debate.imported is None:
        return first, last
    imported = debate.imported.event
    began = imported.began_at or first
    ended = imported.timings[-1].at if imported.timings else began
    return began, ended if last == first else last


def _last_failure(debate: Debate) -> TextRef | None:
    failures = (e.event for e in reversed(debate.history) if isinstance(e.event, AttemptFailed))
    return next((f.message for f in failures if debate.phase_of(f.step).quorum != "none"), None)
