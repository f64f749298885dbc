"""Turning what a seat said into a turn or a ballot, whoever holds the seat."""

from typing import NotRequired, TypedDict

from moothall.domain.ballots import read_ballot
from moothall.domain.draft import Draft
from moothall.domain.events import BallotCast, TurnRecorded
from moothall.domain.forms import as_speech, read_fields
from moothall.domain.prompts import ballot_options, takes_vote
from moothall.domain.protocols.model import Form
from moothall.domain.terms import Call, Origin, Step, Usage
from moothall.domain.texts import TextRef


class Provenance(TypedDict):
    step: Step
    seat: str
    origin: Origin
    model: str | None
    usage: Usage | None
    reasoning: NotRequired[TextRef | None]
    call: NotRequired[Call]


def speech_in(form: Form, said: str) -> str:
    """What others will read: a structured reply laid out as text, anything else as it is."""
    fields = read_fields(form, said)
    return said if fields is None else as_speech(form, fields)


def record_turn(
    draft: Draft, provenance: Provenance, raw: TextRef, said: str, *, truncated: bool = False
) -> None:
    debate = draft.debate
    form = debate.phase_of(provenance["step"]).form
    speech = draft.keep(speech_in(form, said) or said, raw)
    draft.record(
        TurnRecorded(
            **provenance,
            index=len(debate.turns),
            speech=speech,
            raw=None if raw is speech else raw,
            truncated=truncated,
        )
    )
    if truncated or not takes_vote(debate, form):
        return
    if opening := read_ballot(said, ballot_options(debate, draft.read)):
        draft.record(
            BallotCast(
                step=provenance["step"],
                seat=provenance["seat"],
                origin=provenance["origin"],
                model=provenance["model"],
                raw=raw,
                choice=opening.choice,
                opening=True,
            )
        )


def record_ballot(draft: Draft, provenance: Provenance, raw: TextRef, said: str) -> bool:
    """False, with nothing recorded, if the words hold no clear vote."""
    ballot = read_ballot(said, ballot_options(draft.debate, draft.read))
    if ballot is None:
        return False
    draft.record(
        BallotCast(
            **provenance,
            raw=raw,
            choice=ballot.choice,
            reasons=tuple(draft.keep(reason, raw) for reason in ballot.reasons),
            conditions=tuple(draft.keep(condition, raw) for condition in ballot.conditions),
        )
    )
    return True
