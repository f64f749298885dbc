"""Turning what a seat said into a turn or a ballot, whoever holds the seat."""

from dataclasses import replace
from typing import NotRequired, TypedDict

from moothall.domain.choices import Choice, Option, Vote
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.options import (
    ballot_options,
    option_names,
    takes_only_write_ins,
    takes_write_ins,
)
from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast, TurnRecorded
from moothall.domain.events.fields import Call, Cognition, Origin, Step, Usage
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.parsing.option_pick import read_write_in
from moothall.domain.parsing.prose_vote import exact
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rule_sets.v1 import RulesV1
from moothall.domain.texts import Reader, TextRef, cut_at_word
from moothall.domain.values import MAX_TEXT_CHARS
from moothall.domain.voting.final_ballots import run_off_options


class Provenance(TypedDict):
    step: Step
    seat: str
    origin: Origin
    model: str | None
    usage: Usage | None
    reasoning: NotRequired[TextRef | None]
    call: NotRequired[Call]


def may_vote(debate: Debate, form: Form, seat: str) -> bool:
    """Whether a clear vote in this seat's turn is also a ballot."""
    return rules_of(debate).takes_vote(debate, form) and seat in debate.protocol.voters


def is_opening(debate: Debate, step: Step) -> bool:
    """Whether a ballot in this step comes with a seat's blind first reply."""
    phase = debate.phase_of(step)
    return phase.form is Form.PROPOSAL or (phase.form is Form.ANSWER and phase.sees == ())


def is_in_the_run_off(debate: Debate, choice: Choice) -> bool:
    return choice in (*run_off_options(debate), Vote.OPPOSE)


def record_turn(
    draft: Draft,
    provenance: Provenance,
    raw: TextRef,
    said: str,
    *,
    truncated: bool = False,
    cognition: Cognition | None = None,
    agent_role: str | None = None,
    given: Ballot | None = None,
) -> None:
    """`given` is a vote that came as a field, and then the words are not read for one."""
    debate = draft.debate
    form = debate.phase_of(provenance["step"]).form
    whole = rules_of(debate).speech_in(form, said) or said
    words = cut_at_word(whole, debate.opened.limits.chars or MAX_TEXT_CHARS)
    speech = draft.keep(words, raw)
    draft.record(
        TurnRecorded(
            **provenance,
            index=len(debate.turns),
            speech=speech,
            raw=None if raw is speech else raw,
            truncated=truncated or words != whole,
            cognition=cognition,
            agent_role=agent_role,
            takes_question_as=rules_of(debate).question_type_in(debate, form, said),
            findings=rules_of(debate).findings_in(draft, form, provenance["seat"], said, raw),
        )
    )
    if not truncated and may_vote(debate, form, provenance["seat"]):
        # The turn already carries the call and its usage, which must not count twice.
        voter = Provenance(
            step=provenance["step"],
            seat=provenance["seat"],
            origin=provenance["origin"],
            model=provenance["model"],
            usage=None,
        )
        record_ballot(
            draft, voter, raw, said, opening=is_opening(debate, voter["step"]), given=given
        )


def ballot_in(
    debate: Debate,
    step: Step,
    seat: str,
    said: str,
    read: Reader,
    *,
    on_record: bool = True,
    rules: RulesV1 | None = None,
) -> Ballot | None:
    """The ballot in a turn, if any. On an open floor, a bare "yes" counts only in a first answer.

    `on_record` says that the turn is already in `debate`. `rules` replaces the debate's own.
    """
    rules, form, firmly = rules or rules_of(debate), debate.phase_of(step).form, False
    if form is Form.POSITION:
        firmly = sum(turn.event.seat == seat for turn in debate.turns) > on_record
    if not rules.asks_for_a_vote(debate, form, said):
        return rules.read_choice(debate, form, seat, said, read)
    ballot = rules.read_ballot(said, ballot_options(debate, read), firmly=firmly)
    if ballot and form is Form.RUN_OFF and not is_in_the_run_off(debate, ballot.choice):
        return None
    if not takes_write_ins(debate) or (ballot and not takes_only_write_ins(debate)):
        return ballot
    has_voted = any(cast.event.seat == seat for cast in debate.ballots)
    answer = read_write_in(said, option_names(debate, read), firmly=has_voted)
    return replace(write_in(debate, answer, read), reasons=(said.strip(),)) if answer else None


def write_in(debate: Debate, answer: str, read: Reader) -> Ballot:
    """A ballot for an answer that an earlier voter gave, in any letter case, or for a new one."""
    answers = [*map(exact, option_names(debate, read)), exact(answer)]
    return Ballot(Option(answers.index(exact(answer))), write_in=answer)


def record_ballot(
    draft: Draft,
    provenance: Provenance,
    raw: TextRef,
    said: str,
    *,
    opening: bool = False,
    given: Ballot | None = None,
) -> bool:
    """False, with nothing recorded, if the words hold no clear vote."""
    ballot = given or ballot_in(
        draft.debate, provenance["step"], provenance["seat"], said, draft.read
    )
    if ballot is None:
        return False
    if opening:  # the proposal itself gives the reasons
        ballot = Ballot(ballot.choice, write_in=ballot.write_in)
    draft.record(
        BallotCast(
            **provenance,
            raw=raw,
            choice=ballot.choice,
            opening=opening,
            given=True if given else None,
            write_in=draft.keep(ballot.write_in, raw) if ballot.write_in else None,
            rebuttals=tuple(draft.keep(each, raw) for each in ballot.rebuttals) or None,
            reasons=tuple(draft.keep(reason, raw) for reason in ballot.reasons),
            conditions=tuple(draft.keep(condition, raw) for condition in ballot.conditions),
        )
    )
    return True
