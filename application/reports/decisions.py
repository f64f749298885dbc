"""One line for each decision."""

from collections.abc import Callable, Iterator
from functools import partial

from moothall.application.messages.reports import DecisionLine
from moothall.application.ports.reports import Fact
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.count_document import on_motion
from moothall.application.read_models.documents import Decision, State, damaged_read_model
from moothall.application.read_models.view_builder import summary_of, summary_texts
from moothall.application.read_models.words import words_checked
from moothall.application.reports.marks import debate_marks, origin_of
from moothall.application.reports.projection import Load, Report
from moothall.domain.choices import Option, Outcome
from moothall.domain.debate.state import Debate
from moothall.domain.events import DebateConcluded, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.lifecycle import Status


class _Decisions(Report):
    """A fact says only when and how a debate ended. Its line comes from the debate's own rows."""

    name, description = "report_decisions", "report on decisions"
    topics = (DebateConcluded.type,)

    def facts_of(self, position: int, envelope: Envelope[Event], load: Load) -> Iterator[Fact]:
        event = envelope.event
        if isinstance(event, DebateConcluded) and event.status is not Status.EXHAUSTED:
            yield Fact(
                position,
                _ending(partial(load, envelope.stream), event),
                envelope.at,
                envelope.stream,
                envelope.seq,
                "",
            )


DECISIONS = _Decisions()


def decision_line(snapshot: Snapshot, stream: str) -> DecisionLine:
    row, decided = snapshot.state(stream), snapshot.decision(stream)
    if not (row and decided):
        raise damaged_read_model()
    state, decision = State.read(row.doc), Decision.read(decided.doc)
    vote, record = decision.vote, decision.record
    summary = (record and record.summary) or tuple(filter(None, [decision.synthesis]))
    words = words_checked(snapshot, stream, [summary_texts(state), summary])
    debate = summary_of(row, state, words)
    signed = state.sign_off.signatures if state.sign_off else ()
    return DecisionLine(
        **debate.model_dump(
            include={
                "id",
                "topic",
                "protocol",
                "status",
                "outcome",
                "on_motion",
                "split",
                "workspace",
                "sign_off",
            }
        ),
        decided_at=decision.decided_at,
        confidence=vote.confidence if vote else None,
        ballots=len(vote.votes) if vote else None,
        dissenters=(vote and vote.dissenters) or [],
        absent=vote.absent if vote else [],
        summary=" ".join(words.each(summary)),
        marks=debate_marks(row, state),
        forked_from=origin_of(snapshot, row),
        approved_by=[
            words.name(s.actor.name) for s in signed if s.verdict == "approved" and s.counts
        ],
        rejected_by=[words.name(s.actor.name) for s in signed if s.verdict == "rejected"],
    )


def _ending(debate: Callable[[], Debate], event: DebateConcluded) -> str:
    if event.outcome is None:
        return "stalemate" if event.status is Status.STALEMATE else "synthesis"
    if event.outcome in (Outcome.GO, Outcome.STOP) and on_motion(debate()):  # only under rules 1
        return "answered" if event.outcome is Outcome.GO else "stalemate"
    return "option" if isinstance(event.outcome, Option) else event.outcome.value
