"""The read models, as pure functions of the log. They point at texts and never copy them."""

from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from moothall.application.ports.rows import DELETED, DecisionRow, EntryRow, ReadModels, StateRow
from moothall.domain import events
from moothall.domain.debate.anonymous_labels import labels_of
from moothall.domain.debate.budgets import cost_of
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Limit, Origin
from moothall.domain.lifecycle import Status
from moothall.domain.rules.next_step import AtLimit, Speak, next_step
from moothall.domain.values import OFFLINE
from moothall.domain.voting.tally import count, motion_of, on_options

Doc = dict[str, Any]


def project(
    debate: Debate, new: Iterable[Envelope[events.Event]], name: str | None, now: Doc | None = None
) -> ReadModels:
    """The rows that these events, the last of the debate, add or replace.

    `now` is the debate's `standing`, if that is at hand.
    """
    stream, first, concluded = debate.stream, debate.history[0], debate.conclusion
    entries, decision = [], None
    for envelope in new:
        if entry := _entry(debate, envelope):
            entries.append(EntryRow(stream, envelope.seq, envelope.event.type, _dump(entry)))
        if envelope is concluded and concluded.event.status is not Status.EXHAUSTED:
            decision = DecisionRow(stream, _dump(_decision(debate, concluded)))
    status = DELETED if debate.deleted else debate.status.value
    state = StateRow(stream, name, status, first.at, _dump(_state(debate, now or standing(debate))))
    return ReadModels(state, entries, decision)


def standing(debate: Debate) -> Doc:
    """Where the debate stands, and who may speak."""
    now = next_step(debate)
    floor: Doc | None = None
    limit: Limit | None = debate.conclusion.event.limit if debate.conclusion else None
    if isinstance(now, Speak) and debate.status is Status.ACTIVE:
        floor = {"phase": now.step.phase, "round": now.step.round, "seats": now.seats}
        floor["by_model"] = any(map(debate.holders.get, now.seats))
    elif isinstance(now, AtLimit):
        limit = now.limit
    return {
        "status": debate.status,
        "version": debate.version,
        "head": debate.head,
        "turn_count": len(debate.turns),
        "next": floor,
        "limit_reached": limit,
    }


def _dump(doc: Doc) -> str:
    return to_json(doc).decode()


def _state(debate: Debate, now: Doc) -> Doc:
    opened, labels, closed = debate.opened, labels_of(debate), debate.force_close
    voters = debate.protocol.voters if debate.protocol.verdict != "none" else ()
    return {
        **now,
        "protocol": debate.protocol.name,
        "brief": opened.brief,
        "marks": opened.marks,
        "strict_cognition": opened.strict_cognition,
        "standing_outcome": count(debate).outcome if voters and debate.protocol.by_hand else None,
        "phases": [phase.name for phase in debate.protocol.phases],
        "by_hand": debate.protocol.by_hand,
        "on_options": on_options(debate),
        "outcome": debate.conclusion.event.outcome if debate.conclusion else None,
        "offline": debate.offline,
        "updated_at": debate.history[-1].at,
        "seats": [
            {
                "name": seat,
                "model": model and model.name,
                "label": labels.get(seat),
                "votes": seat in voters,
            }
            for seat, model in debate.holders.items()
        ],
        "limits": opened.limits,
        "settings": debate.settings,
        "pause": debate.pause,
        **_imported(debate),
        "force_close": closed and _intervention(closed),
    }


def _imported(debate: Debate) -> Doc:
    """No key at all for any other debate, whose stored state must stay as it was written."""
    if debate.imported is None:
        return {}
    doc = _intervention(debate.imported)
    return {
        "imported": {key: doc[key] for key in doc if key not in ("stamp", "outline", "timings")}
    }


def _intervention(envelope: Envelope[Any]) -> Doc:
    return {"seq": envelope.seq, "at": envelope.at, "actor": envelope.actor, **vars(envelope.event)}


def _entry(debate: Debate, envelope: Envelope[events.Event]) -> Doc | None:
    event = envelope.event
    if isinstance(
        event, events.TextsRedacted | events.ContextInterjected | events.DebateForceClosed
    ):
        return _intervention(envelope)
    if isinstance(event, events.DebateForked):
        return _intervention(envelope)
    if isinstance(event, events.SeatReassigned):
        seat, model = event.holder.seat, event.holder.model
        return {
            "seq": envelope.seq,
            "at": envelope.at,
            "seat": seat,
            "model": model and model.name,
            "by": event.by,
        }
    if not isinstance(event, events.Contribution):
        return None
    doc: Doc = {
        "seq": envelope.seq,
        "at": envelope.at,
        "seat": event.seat,
        "phase": event.step.phase,
        "position": event.step.position,
        "round": event.step.round,
        "model": event.model,
        "origin": event.origin,
        "offline": event.model == OFFLINE and (event.origin is Origin.RUNNER or bool(event.call)),
        "usage": event.usage,
        "cost": cost_of(event.usage, event.model, debate.opened.prices) if event.call else None,
        "latency_ms": event.call.latency_ms if event.call else None,
        "left_out": event.call.shown.left_out if event.call else 0,
        "shortened": len(event.call.shown.cuts) if event.call else 0,
    }
    match event:
        case events.TurnRecorded():
            doc.update(index=event.index, content=event.speech, truncated=event.truncated)
            doc.update(claimed_at=event.claimed_at)
            doc.update(hash=envelope.hash, cognition=event.cognition, agent_role=event.agent_role)
        case events.BallotCast():
            doc.update(vote=event.choice, opening=event.opening, unreadable=event.unreadable)
            doc.update(reasons=event.reasons, conditions=event.conditions)
        case events.AttemptFailed():
            doc.update(kind=event.fault, cause=event.message)
    return doc


def _decision(debate: Debate, envelope: Envelope[events.DebateConcluded]) -> Doc:
    doc: Doc = {**vars(envelope.event), "decided_at": envelope.at, "vote": None}
    if debate.protocol.verdict != "none":
        tally = count(debate)
        doc["vote"] = {
            "motion": None if on_options(debate) else motion_of(debate),
            "counts": list(tally.counts.items()),
            "confidence": tally.confidence,
            "absent": tally.absent,
            "votes": [(ballot.seat, ballot.choice) for ballot in tally.ballots],
            "changes": tally.changes,
            "unreadable": [ballot.seat for ballot in tally.ballots if ballot.unreadable],
        }
    return doc
