"""One line for each time that someone, or a fallback, stepped into a debate."""

from collections.abc import Iterator
from functools import partial

from moothall.application.messages.reports import InterventionKind, InterventionLine
from moothall.application.ports.reports import Fact
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.documents import Document, State, damaged_read_model
from moothall.application.read_models.words import words_checked
from moothall.application.reports.marks import debate_marks
from moothall.application.reports.projection import Load, Report
from moothall.domain import events
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Actor
from moothall.domain.rules.erasure_scope import erased_in_words, erased_parts
from moothall.domain.texts import TextRef


class Intervention(Document):
    at: str
    seq: int
    kind: InterventionKind
    actor: Actor
    reason: TextRef
    detail: str = ""
    author: TextRef | None = None
    """Of a comment taken from GitHub."""


class _Interventions(Report):
    name, description = "report_interventions", "report on interventions"
    topics = (
        events.TextsRedacted.type,
        events.DebateForceClosed.type,
        events.ContextInterjected.type,
        events.SeatReassigned.type,
    )
    batch = 20

    def facts_of(
        self, position: int, envelope: Envelope[events.Event], load: Load
    ) -> Iterator[Fact]:
        debate = load(envelope.stream)
        if found := intervention_at(debate, envelope):
            yield Fact(position, found.kind, found.at, debate.stream, found.seq, found.dump())


INTERVENTIONS = _Interventions()


def intervention_at(debate: Debate, envelope: Envelope[events.Event]) -> Intervention | None:
    """What a fork copied is reported in the debate where it happened."""
    if debate.forked and envelope.seq < debate.forked.seq:
        return None
    made = partial(Intervention, at=envelope.at, seq=envelope.seq, actor=envelope.actor)
    # The failure that caused a fallback is recorded just before it.
    match debate.history[envelope.seq - 2].event, envelope.event:
        case _, events.TextsRedacted(reason=reason, erased=erased):
            return made(
                kind="redaction",
                reason=reason,
                detail=erased_in_words([what for _, what in erased_parts(debate, erased)]),
            )
        case _, events.DebateForceClosed(reason=reason):
            return made(kind="force_close", reason=reason)
        case _, events.ContextInterjected(text=text, author=author):
            return made(kind="interjection", reason=text, author=author)
        case events.AttemptFailed() as failure, events.SeatReassigned(by="fallback", holder=new):
            detail = f"{new.seat}: from {failure.model} to {new.model and new.model.name}"
            return made(kind="fallback", reason=failure.message, detail=detail)
    return None


def intervention_line(snapshot: Snapshot, stream: str, found: Intervention) -> InterventionLine:
    if not (row := snapshot.state(stream)):
        raise damaged_read_model()
    words = words_checked(snapshot, stream, found)
    return InterventionLine(
        at=found.at,
        id=row.name or stream,
        seq=found.seq,
        kind=found.kind,
        actor=words.name(found.actor.name),
        actor_kind=found.actor.kind,
        via=found.actor.via,
        reason=words.of(found.reason),
        detail=f"comment by {words.of(found.author)}" if found.author else found.detail,
        marks=debate_marks(row, State.read(row.doc)),
    )
