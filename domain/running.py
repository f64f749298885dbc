"""What an automatic run may record: its start and pause, and each model's reply or failure."""

from collections.abc import Sequence
from dataclasses import dataclass

from moothall.domain import lifecycle
from moothall.domain.advancing import advance
from moothall.domain.ballots import read_ballot
from moothall.domain.contributions import Provenance, record_ballot, record_turn, speech_in
from moothall.domain.debate import Debate
from moothall.domain.draft import Draft
from moothall.domain.errors import Refused, Superseded
from moothall.domain.events import (
    AttemptFailed,
    BallotCast,
    RunPaused,
    RunStarted,
    SeatReassigned,
    SettingsChanged,
)
from moothall.domain.forms import read_fields
from moothall.domain.lifecycle import Status, Trigger
from moothall.domain.opening import deal
from moothall.domain.protocols.engine import due_models, missing_for_quorum
from moothall.domain.protocols.model import Form
from moothall.domain.replies import Reply, split_thinking
from moothall.domain.tally import MATCHING_VOTE, count
from moothall.domain.terms import Call, CallSettings, Fault, Origin, Outcome, PauseCause, Step, Vote
from moothall.domain.texts import TextRef, clean
from moothall.domain.values import MAX_TEXT_CHARS
from moothall.domain.wording import failed_gate, normalise, shorten

_MESSAGE_CHARS = 600


@dataclass(frozen=True)
class Attempt:
    """One call to a model, named exactly enough to refuse its result if it comes late."""

    step: Step
    seat: str
    model: str
    call: Call
    texts_shown: frozenset[str]


def start_run(draft: Draft, settings: CallSettings, models: Sequence[str] = ()) -> None:
    """Take the debate over. New `models` are dealt round the seats that models hold."""
    debate = draft.debate
    lifecycle.after(debate.status, Trigger.RESUME)
    seats = [seat for seat, model in debate.holders.items() if model]
    if not seats:
        raise Refused("No model holds a seat in this debate, so there is nothing to run.")
    for holder in deal(seats, models) if models else ():
        if holder.model != debate.holders[holder.seat]:
            draft.record(SeatReassigned(holder=holder))
    if settings != debate.settings:
        draft.record(SettingsChanged(settings=settings))
    draft.record(RunStarted(run=debate.run + 1, recalled=missing_for_quorum(debate)))


def pause_run(draft: Draft, run: int, cause: PauseCause) -> None:
    _require_current(draft.debate, run)
    draft.record(RunPaused(cause=cause))


def record_failure(draft: Draft, attempt: Attempt, fault: Fault, message: str, final: bool) -> None:
    _fail(draft, _admit(draft.debate, attempt), None, fault, message, final=final)
    advance(draft)


def record_reply(draft: Draft, attempt: Attempt, reply: Reply) -> None:
    provenance = _admit(draft.debate, attempt)
    text = clean(reply.text[:MAX_TEXT_CHARS])
    raw = draft.keep(text)
    thinking, said = split_thinking(text)
    if reasoning := "\n\n".join(filter(None, (reply.reasoning, thinking))):
        provenance["reasoning"] = draft.keep(reasoning, raw)
    provenance["usage"] = reply.usage
    truncated = reply.truncated or len(reply.text) > MAX_TEXT_CHARS
    _judge(draft, provenance, raw, said, truncated=truncated)
    advance(draft)


def _judge(
    draft: Draft, provenance: Provenance, raw: TextRef, said: str, *, truncated: bool
) -> None:
    debate = draft.debate
    form = debate.phase_of(provenance["step"]).form
    blank = not (said if form is Form.BALLOT else speech_in(form, said)).strip()
    last_chance = debate.floor is not None and provenance["seat"] in debate.floor.warned
    # Half a speech is still worth reading. Half a ballot, motion or record is not.
    if truncated and (blank or form in (Form.BALLOT, Form.MOTION, Form.RECORD)):
        limit = debate.settings.max_output_tokens
        message = f"The reply was cut off at {limit} tokens; raise max_output_tokens."
        _fail(draft, provenance, raw, Fault.CUT_OFF, message, final=True)
    elif blank:
        _fail(draft, provenance, raw, Fault.EMPTY, "The reply was empty.", final=last_chance)
    elif form is Form.RECORD and (flaw := _flaw_in_record(debate, said)):
        message = f"The record was set aside: {flaw}."
        _fail(draft, provenance, raw, Fault.LOW_QUALITY, message, final=True)
    elif form is not Form.BALLOT:
        record_turn(draft, provenance, raw, said, truncated=truncated)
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


def _flaw_in_record(debate: Debate, said: str) -> str | None:
    fields = read_fields(Form.RECORD, said)
    if fields is None:
        return "it is not the JSON object that was asked for"
    record = normalise(fields)
    if flaw := failed_gate(record):
        return flaw
    outcome, stated = count(debate).outcome, read_ballot(record["summary"][0])
    if isinstance(outcome, Outcome) and stated and stated.choice is not MATCHING_VOTE[outcome]:
        return "its summary contradicts the vote"
    return None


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
    draft.record(AttemptFailed(**provenance, raw=raw, fault=fault, message=kept, final=final))


def _require_current(debate: Debate, run: int) -> None:
    if debate.status is not Status.ACTIVE or debate.run != run:
        raise Superseded("This run has ended, or a newer one has taken over.")


def require_due(debate: Debate, run: int, step: Step, seat: str) -> None:
    _require_current(debate, run)
    if (step, seat) not in due_models(debate):
        raise Superseded("That step has already been filled.")


def _admit(debate: Debate, attempt: Attempt) -> Provenance:
    """The fence against late replies."""
    require_due(debate, attempt.call.run, attempt.step, attempt.seat)
    if attempt.texts_shown & debate.erased:
        raise Superseded("A text that the model was shown has since been erased.")
    return Provenance(
        step=attempt.step,
        seat=attempt.seat,
        origin=Origin.RUNNER,
        model=attempt.model,
        usage=None,
        call=attempt.call,
    )
