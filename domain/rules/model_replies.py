"""Recording what came of a call to a model: a turn, a ballot or a failure."""

from dataclasses import dataclass

from moothall.domain.choices import Vote
from moothall.domain.debate.attempts import ran_out_of_room
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Superseded
from moothall.domain.events import AttemptFailed, BallotCast, SeatReassigned
from moothall.domain.events.fields import Call, CallSettings, Fault, Holder, Model, Origin, Step
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.advance import advance
from moothall.domain.rules.next_step import due_models
from moothall.domain.rules.record_turn import Provenance, record_ballot, record_turn
from moothall.domain.rules.runs import require_current
from moothall.domain.texts import TextRef, clean, shorten
from moothall.domain.values import MAX_TEXT_CHARS

_MESSAGE_CHARS = 600
# The model was reached and spoke, so these are no reason to replace it with the fallback.
_ANSWERED_BADLY = (Fault.UNREADABLE, Fault.CUT_OFF, Fault.LOW_QUALITY)


@dataclass(frozen=True)
class Attempt:
    """One call to a model, named exactly enough to refuse its result if it comes late."""

    step: Step
    seat: str
    model: str
    call: Call
    texts_shown: frozenset[str]
    prompt_digest: str
    output_limit: int | None = None
    """What was sent, if fitting to a window made it lower than the debate's own."""


def record_failure(draft: Draft, attempt: Attempt, fault: Fault, message: str, final: bool) -> None:
    _fail(draft, _admit(draft, attempt), None, fault, message, final=final)
    advance(draft)


def record_reply(draft: Draft, attempt: Attempt, reply: Reply) -> None:
    provenance = _admit(draft, attempt)
    text = clean(reply.text[:MAX_TEXT_CHARS])
    raw = draft.keep(text)
    thinking, said = rules_of(draft.debate).split_thinking(text)
    if reasoning := "\n\n".join(filter(None, (reply.reasoning, thinking))):
        provenance["reasoning"] = draft.keep(reasoning, raw)
    provenance["usage"] = reply.usage
    truncated = reply.truncated or len(reply.text) > MAX_TEXT_CHARS
    _judge(draft, provenance, raw, said, _cut_off(draft.debate, attempt) if truncated else None)
    advance(draft)


def settings_for(debate: Debate, step: Step, seat: str) -> CallSettings:
    """The debate's own, with twice the room if the seat has just used it all up."""
    settings = debate.settings
    if not ran_out_of_room(debate, step, seat):
        return settings
    return settings.model_copy(update={"max_output_tokens": 2 * settings.max_output_tokens})


def _cut_off(debate: Debate, attempt: Attempt) -> str:
    own = debate.settings.max_output_tokens
    limit = attempt.output_limit or own
    setting = "max_output_tokens" if limit >= own else "context_window"
    return f"The reply was cut off at {limit} tokens; raise {setting}."


def _judge(
    draft: Draft, provenance: Provenance, raw: TextRef, said: str, cut_off: str | None
) -> None:
    debate, rules = draft.debate, rules_of(draft.debate)
    form = debate.phase_of(provenance["step"]).form
    blank = not (said if form.is_ballot else rules.speech_in(form, said)).strip()
    last_chance = debate.floor is not None and provenance["seat"] in debate.floor.warned
    # Half a speech is still worth reading. Half a ballot, list, motion or record is not.
    counted = form.is_ballot or form is Form.FINDINGS
    if cut_off and (blank or counted or form in (Form.MOTION, Form.RECORD)):
        first = not ran_out_of_room(debate, provenance["step"], provenance["seat"])
        again = (blank or counted) and first and rules.asks_again_with_more_room
        _fail(draft, provenance, raw, Fault.CUT_OFF, cut_off, final=not again)
    elif blank:
        _fail(draft, provenance, raw, Fault.EMPTY, "The reply was empty.", final=last_chance)
    elif form is Form.RECORD and (flaw := rules.flaw_in_record(draft, said)):
        message = f"The record was set aside: {flaw}."
        _fail(draft, provenance, raw, Fault.LOW_QUALITY, message, final=True)
    elif flaw := rules.flaw_in_turn(form, said):
        _fail(draft, provenance, raw, Fault.UNREADABLE, flaw, final=last_chance)
    elif not form.is_ballot:
        record_turn(draft, provenance, raw, said, truncated=bool(cut_off))
    elif record_ballot(draft, provenance, raw, said):
        pass
    elif last_chance and debate.protocol.verdict == "unanimous":
        reasons = (draft.keep(said, raw),)
        draft.record(
            BallotCast(**provenance, raw=raw, choice=Vote.OPPOSE, unreadable=True, reasons=reasons)
        )
    else:
        message = "The reply held no clear vote."
        _fail(draft, provenance, raw, Fault.UNREADABLE, message, final=last_chance)


def _fail(
    draft: Draft,
    provenance: Provenance,
    raw: TextRef | None,
    fault: Fault,
    message: str,
    *,
    final: bool,
) -> None:
    kept = draft.keep(shorten(message, _MESSAGE_CHARS))
    debate, seat = draft.debate, provenance["seat"]
    spare = debate.opened.fallback if final and fault not in _ANSWERED_BADLY else None
    falls_back = spare is not None and not _same(spare, debate.holders[seat])
    draft.record(
        AttemptFailed(
            **provenance, raw=raw, fault=fault, message=kept, final=final and not falls_back
        )
    )
    if falls_back:
        draft.record(SeatReassigned(holder=Holder(seat=seat, model=spare), by="fallback"))


def _same(one: Model, other: Model | None) -> bool:
    """An agent is the same whatever its model has become, or its seat would fall back for ever."""
    return other is not None and (one.agent or one.name) == (other.agent or other.name)


def require_due(debate: Debate, run: int, step: Step, seat: str, model: str) -> None:
    require_current(debate, run)
    if (holder := due_models(debate).get((step, seat))) is None:
        raise Superseded("That step has already been filled.")
    if holder.name != model:
        raise Superseded("Another model has taken the seat.")


def _admit(draft: Draft, attempt: Attempt) -> Provenance:
    """Refuse a reply that is no longer due, or whose prompt held a text that is now erased."""
    debate = draft.debate
    require_due(debate, attempt.call.run, attempt.step, attempt.seat, attempt.model)
    if attempt.texts_shown & debate.erased:
        raise Superseded("A text that the model was shown has since been erased.")
    return Provenance(
        step=attempt.step,
        seat=attempt.seat,
        origin=Origin.RUNNER,
        model=attempt.model,
        usage=None,
        call=attempt.call.model_copy(update={"prompt": draft.keep(attempt.prompt_digest)}),
    )
