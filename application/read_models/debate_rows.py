"""A debate's state, transcript and decision rows, as pure functions of its events."""

from collections.abc import Iterable
from typing import Any, TypeVar

from moothall.application.ports.rows import (
    DELETED,
    EVALUATED,
    DecisionRow,
    EntryRow,
    ReadModels,
    StateRow,
    waiting_list,
)
from moothall.application.read_models import documents
from moothall.application.read_models.count_document import count_document, on_motion
from moothall.domain import events
from moothall.domain.debate.anonymous_labels import labels_of
from moothall.domain.debate.answers import short_answers
from moothall.domain.debate.budgets import cost_of, currency_of
from moothall.domain.debate.options import on_options, options_of, takes_write_ins
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Call, Usage
from moothall.domain.lifecycle import Status
from moothall.domain.prompts.shown_events import call_of
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import count
from moothall.domain.rules import sign_off
from moothall.domain.rules.erasure_scope import erased_parts
from moothall.domain.rules.next_step import AtLimit, Speak, next_step
from moothall.domain.rules.retention import expires_from
from moothall.domain.rules.seat_owners import owners_due
from moothall.domain.values import OFFLINE

A = TypeVar("A", bound=documents.ActionEntry)


def debate_rows(
    debate: Debate, new: Iterable[Envelope[events.Event]], name: str | None
) -> ReadModels:
    """The rows that these events, the last of the debate, add or replace."""
    stream, concluded = debate.stream, debate.conclusion
    entries, decision = [], None
    for envelope in new:
        if (kind := envelope.event.type) in documents.ENTRIES:
            entries.append(EntryRow(stream, envelope.seq, kind, _entry(debate, envelope).dump()))
        if envelope is concluded and concluded.event.status is not Status.EXHAUSTED:
            decision = DecisionRow(stream, _decision(debate, concluded).dump())
    state, key = _state(debate), debate.answer_key
    row = StateRow(
        stream=stream,
        name=name,
        status=DELETED if debate.deleted else EVALUATED if key else debate.status.value,
        opened_at=debate.history[0].at,
        doc=state.dump(),
        model_due=int(state.next is not None and state.next.by_model),
        origin=debate.forked.event.origin if debate.forked else None,
        follows=earlier.stream if (earlier := debate.opened.brief.follows) else None,
        evaluation=key.evaluation if key else None,
        workspace=debate.workspace,
        waits_for=_waits_for(debate),
        expires_from=expires_from(debate),
        held=int(bool(debate.holds)),
    )
    return ReadModels(row, entries, decision)


def _waits_for(debate: Debate) -> str | None:
    if owners := owners_due(debate):
        return waiting_list(owners)
    if not sign_off.awaits_sign_off(debate):
        return None
    spoken_for = [debate.asker, *(each.actor.name for each in debate.sign_offs)]
    return waiting_list(name.casefold() for name in spoken_for)


def standing(debate: Debate) -> dict[str, Any]:
    """The fields that a debate's state and a command's receipt share."""
    now, floor = next_step(debate), None
    limit = debate.conclusion.event.limit if debate.conclusion else None
    if isinstance(now, Speak) and debate.status is Status.ACTIVE:
        floor = {
            "phase": now.step.phase,
            "round": now.step.round,
            "seats": now.seats,
            "by_model": any(map(debate.holders.get, now.seats)),
        }
    return {
        "status": debate.status,
        "version": debate.version,
        "head": debate.head,
        "turn_count": len(debate.turns),
        "next": floor,
        "limit_reached": now.limit if isinstance(now, AtLimit) else limit,
    }


def _state(debate: Debate) -> documents.State:
    opened, protocol, labels = debate.opened, debate.protocol, labels_of(debate)
    voters = protocol.voters if protocol.verdict != "none" else ()
    counted = bool(voters and debate.conclusion)
    return documents.State(
        **standing(debate),
        protocol=protocol.name,
        rules=opened.rules,
        brief=opened.brief,
        marks=opened.marks,
        strict_cognition=opened.strict_cognition,
        standing_outcome=count(debate).outcome if voters and protocol.by_hand else None,
        phases=[phase.name for phase in protocol.phases],
        by_hand=protocol.by_hand,
        on_options=on_options(debate),
        write_ins=options_of(debate) or None if takes_write_ins(debate) else None,
        short_answers=short_answers(debate) or None if protocol.has(Form.ANSWER) else None,
        superseded_by=debate.superseded_by,
        answer_key=debate.answer_key,
        hindsight=debate.hindsight and _action(documents.HindsightEntry, debate.hindsight),
        on_motion=counted and on_motion(debate),
        split=counted and count(debate).is_split,
        outcome=debate.conclusion.event.outcome if debate.conclusion else None,
        offline=debate.offline,
        updated_at=debate.history[-1].at,
        seats=[
            {
                "name": seat,
                "model": model and model.name,
                "label": labels.get(seat),
                "votes": seat in voters,
                "owner": debate.owners.get(seat),
            }
            for seat, model in debate.holders.items()
        ],
        limits=opened.limits,
        settings=debate.settings,
        pause=debate.pause,
        imported=debate.imported and _action(documents.ImportEntry, debate.imported),
        force_close=debate.force_close and _action(documents.ForceCloseEntry, debate.force_close),
        sign_off=_sign_offs(debate),
        holds=[_action(documents.HoldEntry, hold) for hold in debate.holds] or None,
        expired_at=debate.expired_at,
    )


def _sign_offs(debate: Debate) -> documents.SignOffs | None:
    if (stands := sign_off.standing_of(debate)) is None:
        return None
    signatures = [
        _action(documents.SignatureEntry, each).model_copy(
            update={"counts": sign_off.counts(debate, each.actor.name)}
        )
        for each in debate.sign_offs
    ]
    return documents.SignOffs(**stands._asdict(), signatures=signatures)


def _action(kind: type[A], envelope: Envelope[events.Event]) -> A:
    """Build an entry by copying, from the event, each field that the entry's class declares."""
    fields = {name: value for name, value in envelope.event if name in kind.model_fields}
    return kind(seq=envelope.seq, at=envelope.at, actor=envelope.actor, **fields)


def _entry(debate: Debate, envelope: Envelope[events.Event]) -> documents.Entry:
    event = envelope.event
    if isinstance(event, events.Contribution):
        return _contribution(debate, envelope, event)
    if isinstance(event, events.SeatReassigned):
        seat, model = event.holder.seat, event.holder.model
        return documents.ReassignmentEntry(
            seq=envelope.seq, at=envelope.at, seat=seat, model=model and model.name, by=event.by
        )
    if isinstance(event, events.CallsAbandoned):
        calls = [_spent(debate, call.usage, call.model) for call in event.calls]
        return documents.AbandonedEntry(seq=envelope.seq, at=envelope.at, calls=calls)
    if isinstance(event, events.TextsRedacted):
        return redaction_entry(debate, envelope)
    kind = documents.ENTRIES[event.type]
    assert issubclass(kind, documents.ActionEntry)
    return _action(kind, envelope)


def redaction_entry(debate: Debate, envelope: Envelope[events.Event]) -> documents.RedactionEntry:
    entry = _action(documents.RedactionEntry, envelope)
    return entry.model_copy(update={"parts": tuple(erased_parts(debate, entry.erased))})


def _contribution(
    debate: Debate, envelope: Envelope[events.Event], event: events.Contribution
) -> documents.ContributionEntry:
    call, called = event.call, call_of(debate, envelope.seq) is not None
    shared: dict[str, Any] = {
        "seq": envelope.seq,
        "at": envelope.at,
        "seat": event.seat,
        **vars(event.step),
        "model": event.model,
        "origin": event.origin,
        "claimed": not called,
        "offline": event.model == OFFLINE and called,
        **(_spent(debate, event.usage, event.model) if call else {"usage": event.usage}),
        "latency_ms": call.latency_ms if call else None,
        "left_out": call.shown.left_out if call else 0,
        "shortened": len(call.shown.cuts) if call else 0,
        "cut_documents": call and _cut_documents(debate, call),
    }
    if isinstance(event, events.TurnRecorded):
        return documents.TurnEntry(
            **shared,
            index=event.index,
            content=event.speech,
            truncated=event.truncated,
            claimed_at=event.claimed_at,
            hash=envelope.hash,
            cognition=event.cognition,
            agent_role=event.agent_role,
        )
    if isinstance(event, events.BallotCast):
        return documents.BallotEntry(
            **shared,
            vote=event.choice,
            opening=event.opening,
            unreadable=event.unreadable,
            rebuttals=event.rebuttals,
            reasons=event.reasons,
            conditions=event.conditions,
        )
    assert isinstance(event, events.AttemptFailed)
    return documents.FailureEntry(**shared, kind=event.fault, cause=event.message)


def _spent(debate: Debate, usage: Usage | None, model: str | None) -> dict[str, Any]:
    prices = debate.prices
    cost, currency = cost_of(usage, model, prices), currency_of(model, prices)
    return {"usage": usage, "cost": cost, "currency": currency}


def _cut_documents(debate: Debate, call: Call) -> list[int] | None:
    cut, context = {each.of for each in call.shown.cuts}, debate.opened.brief.context
    return [n for n, document in enumerate(context) if document.body.commitment in cut] or None


def _decision(debate: Debate, envelope: Envelope[events.DebateConcluded]) -> documents.Decision:
    event = envelope.event
    return documents.Decision(
        status=event.status,
        outcome=event.outcome,
        synthesis=event.synthesis,
        record=event.record,
        dissent=event.dissent,
        limit=event.limit,
        decided_at=envelope.at,
        vote=None if debate.protocol.verdict == "none" else count_document(debate),
    )
