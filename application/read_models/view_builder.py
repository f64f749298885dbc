"""From read-model rows to views: commitments become words, and options their names."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json

from moothall.application.messages import views
from moothall.application.ports.rows import DELETED, EntryRow, ReadModels, StateRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models import documents
from moothall.application.read_models.debate_rows import redaction_entry
from moothall.application.read_models.decision_view import decision_view
from moothall.application.read_models.spending import spending
from moothall.application.read_models.words import Words
from moothall.domain import events
from moothall.domain.choices import Result, name_of
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope

E = TypeVar("E", bound=documents.Entry)
V = TypeVar("V", bound=BaseModel)


def summary_view(snapshot: Snapshot, row: StateRow) -> views.DebateSummary:
    state = documents.State.read(row.doc)
    return summary_of(row, state, Words(snapshot, row.stream, summary_texts(state)))


def summary_texts(state: documents.State) -> object:
    return state.brief.topic, state.options


def summary_of(row: StateRow, state: documents.State, words: Words) -> views.DebateSummary:
    """`words` must hold the `summary_texts`."""
    return views.DebateSummary(
        id=row.name or row.stream,
        stream=row.stream,
        status=state.status,
        protocol=state.protocol,
        topic=words.of(state.brief.topic),
        outcome=_result_name(state.outcome, words.options(state.options)),
        on_motion=state.on_motion,
        split=state.split,
        offline=state.offline,
        turn_count=state.turn_count,
        version=state.version,
        imported_from=state.imported.source if state.imported else None,
        superseded_by=state.superseded_by,
        opened_at=row.opened_at,
        updated_at=state.updated_at,
        workspace=row.workspace,
        held=bool(row.held),
        sign_off=state.sign_off and state.sign_off.state,
    )


def debate_view(
    snapshot: Snapshot,
    rows: ReadModels,
    erased_since: Collection[str] = (),
    reader: str | None = None,
) -> views.DebateView:
    """Rows of an earlier state know nothing of later redactions, hence `erased_since`.

    `reader` is the caller's name as an actor.
    """
    assert rows.state is not None, "the stream was found through its state row"
    state, entries = documents.State.read(rows.state.doc), list(map(read_entry, rows.entries))
    decision = documents.Decision.read(rows.decision.doc) if rows.decision else None

    def of(kind: type[E]) -> list[E]:
        return [entry for entry in entries if type(entry) is kind]

    erased = {c for r in of(documents.RedactionEntry) for c in r.erased}.union(erased_since)
    words = Words(snapshot, rows.state.stream, [state, decision, entries], erased)

    def view(kind: type[V], entry: BaseModel, **changes: object) -> V:
        return kind(**words.fields(entry, kind) | changes)

    summary, brief = summary_of(rows.state, state, words), state.brief
    options = words.options(brief.options)
    on_ballot, answers = words.options(state.on_ballot), words.answers(state.short_answers)
    turns, ballots, failures = (
        of(documents.TurnEntry),
        of(documents.BallotEntry),
        of(documents.FailureEntry),
    )
    # Only an open floor votes in the open: any other ballot is blind until the count.
    members = [seat.name for seat in state.seats if seat.votes and state.by_hand]
    votes = {b.seat: name_of(b.vote, on_ballot, answers) for b in ballots if b.seat in members}
    turn_of = {turn.content.commitment: turn.index for turn in turns}
    cut = {n for entry in (*turns, *ballots) for n in entry.cut_documents or ()}
    return views.DebateView(
        **dict(summary),
        head=state.head,
        rules=state.rules,
        deleted=rows.state.status == DELETED,
        title=words.of(brief.title),
        goals=words.each(brief.goals),
        constraints=words.each(brief.constraints),
        kind=brief.kind,
        language=words.if_any(brief.language),
        tags=words.each(brief.tags),
        anchors=words.each(brief.anchors),
        options=options,
        context=[
            views.DocumentView(name=words.if_any(d.name), text=words.of(d.body), cut=n in cut)
            for n, d in enumerate(brief.context)
        ],
        seats=[
            view(
                views.Seat,
                s,
                owner=s.owner and words.name(s.owner),
                yours=bool(reader) and s.owner == reader,
            )
            for s in state.seats
        ],
        phases=state.phases,
        imported=state.imported and view(views.Imported, state.imported),
        forked=next((view(views.Forked, fork) for fork in of(documents.ForkEntry)), None),
        follows=brief.follows and brief.follows.stream,
        supersedes=bool(brief.follows and brief.follows.supersedes),
        answer_key=state.answer_key and view(views.AnswerKey, state.answer_key),
        hindsight=state.hindsight and view(views.Hindsight, state.hindsight),
        by_hand=state.by_hand,
        strict_cognition=state.strict_cognition,
        marks=state.marks,
        limits=state.limits,
        settings=state.settings,
        next=state.next and view(views.Floor, state.next),
        limit_reached=state.limit_reached,
        pause=state.pause and view(views.Pause, state.pause),
        force_close=state.force_close and view(views.Intervention, state.force_close),
        force_closes=[view(views.Intervention, e) for e in of(documents.ForceCloseEntry)],
        transcript=[view(views.Turn, t, erased=t.content.commitment in erased) for t in turns],
        ballots=[
            view(
                views.Ballot,
                b,
                vote=name_of(b.vote, on_ballot, answers),
                rebuttals=words.each(b.rebuttals or ()),
            )
            for b in ballots
        ],
        failures=[
            view(views.Failure, failure, attempts=attempts)
            for failure, attempts in _unfilled(failures, [*turns, *ballots])
        ],
        standing_votes=votes,
        standing_outcome=_result_name(state.standing_outcome, on_ballot),
        awaiting=[seat for seat in members if seat not in votes],
        interjections=[view(views.Interjection, e) for e in of(documents.InterjectionEntry)],
        reassignments=[view(views.Reassignment, e) for e in of(documents.ReassignmentEntry)],
        # A call that failed without a reply reported nothing, and is left out.
        usage=spending(
            [*turns, *ballots, *(failure for failure in failures if failure.usage)],
            [call for entry in of(documents.AbandonedEntry) for call in entry.calls],
        ),
        redactions=[_redaction(r, words, turn_of) for r in of(documents.RedactionEntry)],
        decision=decision and decision_view(decision, state, summary, words),
        holds=[view(views.Intervention, hold) for hold in state.holds or ()],
        expired_at=state.expired_at,
    )


def without_replies(debate: views.DebateView, hidden: Collection[int]) -> views.DebateView:
    """The same view without these events, or the standing votes that would give them away."""
    replies = (*debate.transcript, *debate.ballots)
    seats = list(dict.fromkeys(reply.seat for reply in replies if reply.seq in hidden))
    left = {
        name: [reply for reply in getattr(debate, name) if reply.seq not in hidden]
        for name in ("transcript", "ballots", "failures")
    }
    votes = {seat: vote for seat, vote in debate.standing_votes.items() if seat not in seats}
    return debate.model_copy(
        update={**left, "standing_votes": votes, "standing_outcome": None, "hidden_seats": seats}
    )


def redactions_of(snapshot: Snapshot, debate: Debate) -> list[views.Redaction]:
    """From the events themselves, for an audit."""
    made = (each for each in debate.history if isinstance(each.event, events.TextsRedacted))
    entries = [redaction_entry(debate, envelope) for envelope in made]
    words = Words(snapshot, debate.stream, entries, debate.erased)
    turn_of = {turn.event.speech.commitment: turn.event.index for turn in debate.turns}
    return [_redaction(entry, words, turn_of) for entry in entries]


def _redaction(
    entry: documents.RedactionEntry, words: Words, turn_of: Mapping[str, int]
) -> views.Redaction:
    parts = [views.ErasedPart(seq=seq, what=what) for seq, what in entry.parts]
    turns = sorted(turn_of[c] for c in entry.erased if c in turn_of)
    return views.Redaction(**words.fields(entry, views.Redaction) | {"parts": parts}, turns=turns)


def read_entry(row: EntryRow) -> documents.Entry:
    if kind := documents.ENTRIES.get(row.kind):
        return kind.read(row.doc)
    raise documents.damaged_read_model()


def logged_fields(envelope: Envelope[events.Event]) -> dict[str, Any]:
    """The fields of a `LoggedEvent`, as they are stored."""
    stored = from_json(envelope.stored) | {"hash": envelope.hash}
    return {name: stored[name] for name in views.LoggedEvent.model_fields}


def _result_name(result: Result | None, options: Sequence[str]) -> str | None:
    return None if result is None else name_of(result, options)


def _unfilled(
    failures: Sequence[documents.FailureEntry], filled: Iterable[documents.ContributionEntry]
) -> list[tuple[documents.FailureEntry, int]]:
    """The last failure of each step that its seat never went on to fill, and their number."""

    def step(entry: documents.ContributionEntry) -> tuple[int, int, str]:
        return entry.round, entry.position, entry.seat

    done, attempts = set(map(step, filled)), Counter(map(step, failures))
    last = {step(failure): failure for failure in failures}
    return [(failure, attempts[key]) for key, failure in last.items() if key not in done]
