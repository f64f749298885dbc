"""Recording a past debate. Its turns have happened, so no rule of order or length refuses one."""

import hashlib
from collections.abc import Sequence

from moothall.domain import events
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
from moothall.domain.debate.state import Debate, Floor
from moothall.domain.events.fields import CallSettings, Cognition, Origin, PauseCause, Step
from moothall.domain.events.import_fields import Timing
from moothall.domain.github.sync import NODE_ID, adopt_binding
from moothall.domain.imports.normalise import words_of
from moothall.domain.imports.source_debate import Past, PastEnding, PastTurn
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.definition import Form, Protocol
from moothall.domain.rules import manual_turns, moderation
from moothall.domain.rules.advance import conclude
from moothall.domain.rules.next_step import HandOff, Speak, next_step
from moothall.domain.rules.open_debate import Question, open_debate
from moothall.domain.rules.record_turn import Provenance, may_vote, record_ballot
from moothall.domain.rules.runs import reseat
from moothall.domain.texts import ERASED, Reader, TextRef, clean

_WITHOUT_WORDS = {
    **dict.fromkeys(("id", "topic", "language", "protocol", "notes", "binding"), True),
    "turns": {"__all__": {"words"}},
    "interjections": {"__all__": {"words", "author", "comment_id"}},
    "overrides": {"__all__": {"reason"}},
    "ending": {"synthesis"},
}


def import_debate(
    draft: Draft,
    past: Past,
    *,
    stamp: str | None,
    seating: Seating,
    settings: CallSettings,
    seed: str,
) -> None:
    """Record `past`, which is already normalised. Anyone may take a seat not in `seating`."""
    open_debate(
        draft,
        debate_id=past.id,
        question=Question(past.topic, language=past.language),
        protocol=past.protocol,
        seating=Seating(),
        limits=past.limits,
        prices=(),
        settings=settings,
        strict_cognition=past.strict_cognition,
        marks=past.marks,
        seed=seed,
    )
    draft.record(
        events.DebateImported(
            source=past.source,
            stamp=stamp,
            outline=_outline(past),
            findings=past.findings,
            consensus=past.consensus,
            began_at=past.began_at,
            overridden_at=tuple(override.at for override in past.overrides),
            notes=tuple(map(draft.keep, past.notes)),
            timings=tuple(
                Timing(at=turn.at, latency_ms=turn.latency_ms)
                for turn in past.turns
                if turn.latency_ms is not None
            ),
        )
    )
    reseat(draft, seating)
    _replay(draft, past)
    if past.binding:
        adopt_binding(draft, **vars(past.binding))
    if past.ending:
        _end(draft, past.ending)
    else:
        _leave_standing(draft, past)
    for override in past.overrides:
        if override.turn is None:
            moderation.force_close(draft, override.reason)
        else:
            targets = moderation.texts_of_turn(draft.debate, override.turn)
            moderation.redact(draft, targets, override.reason)


def came_from(debate: Debate, past: Past, read: Reader) -> bool:
    """Whether importing `past` began this debate. An erased text matches any words."""
    if debate.imported is None or debate.imported.event.outline != _outline(past):
        return False
    happened = [envelope.event for envelope in debate.history]
    turns = [
        event.speech if isinstance(event, events.TurnRecorded) else event.message
        for event in happened
        if isinstance(event, events.TurnRecorded | events.AttemptFailed)
    ]
    overrides = [
        event.reason
        for event in happened
        if isinstance(event, events.TextsRedacted | events.DebateForceClosed)
    ]
    refs: list[TextRef | None] = [
        debate.opened.brief.topic,
        *turns[: len(past.turns)],
        *(each.event.text for each in debate.interjections[: len(past.interjections)]),
        *overrides[: len(past.overrides)],
        debate.conclusion.event.synthesis if debate.conclusion else None,
    ]
    bodies = read([ref for ref in refs if ref])
    return all(
        ref is not None and bodies.get(ref.commitment) in (None, clean(words))
        for ref, words in zip(refs, words_of(past), strict=True)
        if words is not None
    )


def is_same_thread(debate: Debate, past: Past, stamp: str | None) -> bool:
    """Whether `past` is the debate's source, even one that has grown, judged without any text."""
    imported = debate.imported.event if debate.imported else None
    if imported is None or imported.source != past.source:
        return False
    first = debate.turns[0].event if debate.turns else None
    told = next((turn for turn in past.turns if not turn.fault), None)
    if first and first.claimed_at and told:
        return (first.claimed_at, first.seat) == (told.at, told.seat)
    if imported.began_at:
        return imported.began_at == past.began_at
    return stamp is not None and (imported.stamp, imported.outline) == (stamp, _outline(past))


def resumable(protocol: Protocol[str], speakers: Sequence[str]) -> Protocol[str] | None:
    """An automatic protocol with rounds enough for these turns, if they follow its order."""
    spoken = [phase for phase in protocol.phases if phase.form is not Form.BALLOT]
    refinements = max(len(speakers) - len(spoken), 0) if protocol.verdict == "unanimous" else 0
    order = [phase.seats[0] for phase in spoken + spoken[-1:] * refinements]
    if list(map(str.casefold, order[: len(speakers)])) != list(map(str.casefold, speakers)):
        return None
    return protocol.model_copy(update={"rounds": max(protocol.rounds, refinements + 1)})


def _outline(past: Past) -> str:
    """A digest of everything but the free text, since erased text could be guessed from one."""
    facts = past.model_dump_json(exclude=_WITHOUT_WORDS, exclude_defaults=True)  # type: ignore[arg-type]
    names = [past.protocol.name, *(seat.name for seat in past.protocol.seats)]
    return hashlib.sha256("\n".join([facts, *names]).encode()).hexdigest()


def _replay(draft: Draft, past: Past) -> None:
    told = 0
    for interjection in past.interjections:
        for turn in past.turns[told : interjection.after]:
            _record_turn(draft, turn)
        told = max(told, interjection.after)
        known = NODE_ID.fullmatch(interjection.comment_id or "")
        draft.record(
            events.ContextInterjected(
                text=draft.keep(interjection.words, whole=True),
                comment_id=interjection.comment_id if known else None,
                author=draft.keep(interjection.author) if interjection.author else None,
                injection_type=interjection.injection_type,
                replied_to_turn=interjection.replied_to_turn,
            )
        )
    for turn in past.turns[told:]:
        _record_turn(draft, turn)


def _record_turn(draft: Draft, turn: PastTurn) -> None:
    debate, step = draft.debate, _give_floor(draft, turn.seat, turn.step)
    speech = draft.keep(ERASED if turn.words is None else turn.words, whole=True)
    speaker = Provenance(
        step=step, seat=turn.seat, origin=Origin.IMPORTED, model=turn.model, usage=None
    )
    if turn.fault:
        draft.record(events.AttemptFailed(**speaker, fault=turn.fault, message=speech, final=True))
        return
    draft.record(
        events.TurnRecorded(
            **{**speaker, "usage": turn.usage},
            index=len(debate.turns),
            speech=speech,
            cognition=Cognition(turn.cognition) if turn.cognition else None,
            agent_role=turn.agent_role,
            claimed_at=turn.at,
        )
    )
    if turn.words and may_vote(debate, debate.phase_of(step).form, turn.seat):
        record_ballot(draft, speaker, speech, clean(turn.words))


def _hand_on(draft: Draft) -> None:
    """Record a handoff if the rules call for one, but never an ending: the source supplies that."""
    if isinstance(now := next_step(draft.debate), HandOff):
        draft.record(events.RoleHandedOff(step=now.step, seats=now.seats, by=now.by))


def _give_floor(draft: Draft, seat: str, step: Step | None) -> Step:
    """The step of the seat's turn, with a pick if the rules would have named someone else."""
    _hand_on(draft)
    debate, phases = draft.debate, draft.debate.protocol.phases
    floor = debate.floor
    if step:
        if floor != Floor(step, (seat,)):
            draft.record(events.RoleHandedOff(step=step, seats=(seat,), by="pick"))
        return step
    if floor and (not floor.seats or (seat in floor.seats and not floor.answered)):
        return floor.step
    position, round_ = (floor.step.position, floor.step.round) if floor else (0, 1)
    if not phases[-1].seats:
        position = len(phases) - 1
    elif phases[position].form is Form.BALLOT:  # a refinement, after a vote that was not kept
        position, round_ = debate.turns[-1].event.step.position, round_ + 1
    step = Step(phase=phases[position].name, position=position, round=round_)
    draft.record(events.RoleHandedOff(step=step, seats=(seat,), by="pick"))
    return step


def _leave_standing(draft: Draft, past: Past) -> None:
    _hand_on(draft)
    now = next_step(draft.debate)
    if past.pick and isinstance(now, Speak) and now.seats != (past.pick,):
        manual_turns.pick_speaker(draft, past.pick)
    if past.paused:
        draft.record(events.RunPaused(cause=PauseCause.ERROR))


def _end(draft: Draft, ending: PastEnding) -> None:
    debate, synthesis = draft.debate, None
    if isinstance(ending.synthesis, int):  # one text, so the two are erased together
        synthesis = debate.turns[ending.synthesis].event.speech
    elif ending.synthesis is not None:
        synthesis = draft.keep(ending.synthesis, whole=True)
    if ending.status is Status.DECIDED and debate.protocol.voters:
        conclude(draft, synthesis=synthesis)
    elif ending.status is Status.EXHAUSTED:
        conclude(draft, "turns", synthesis)
    else:
        draft.record(events.DebateConcluded(status=ending.status, synthesis=synthesis))
