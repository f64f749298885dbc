"""A vote that comes as a field, and telling a speaker whose turn was not counted."""

import json
from dataclasses import replace

from moothall.domain.choices import NO_OPTION, Choice, Option, Vote, choice_names
from moothall.domain.debate.answers import ranked_by
from moothall.domain.debate.options import (
    ballot_options,
    on_options,
    takes_only_write_ins,
    takes_write_ins,
)
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput
from moothall.domain.events import TurnRecorded
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.parsing.option_pick import WRITE_IN_CHARS
from moothall.domain.parsing.prose_vote import VOTE_WORDS, exact
from moothall.domain.parsing.reply_parts import SHORT_ANSWER
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.record_turn import is_in_the_run_off, may_vote, write_in
from moothall.domain.texts import Reader
from moothall.domain.voting.final_ballots import run_off_options


def given_ballot(debate: Debate, form: Form, seat: str, vote: str, read: Reader) -> Ballot:
    """Raises InvalidInput unless the seat may vote now, and `vote` names one of its choices."""
    if not may_vote(debate, form, seat):
        voting = rules_of(debate).takes_vote(debate, form)
        raise InvalidInput(_no_voter(debate, seat) if voting else "This phase takes no vote.")
    rules, options = rules_of(debate), ballot_options(debate, read)
    if not rules.asks_for_a_vote(debate, form, ""):
        said = vote if form.is_ballot else json.dumps({SHORT_ANSWER.name: vote})
        if ballot := rules.read_choice(debate, form, seat, said, read):
            return replace(ballot, reasons=())
        if form is not Form.PROPOSAL:
            raise InvalidInput(f"The vote must be {how_to_vote(debate, form, seat, read)}.")
    names: dict[str, Choice] = {NO_OPTION: Vote.OPPOSE} if options else dict(VOTE_WORDS)
    names |= {exact(name): Option(index) for index, name in enumerate(options)}
    if form is Form.RUN_OFF:
        names = {name: each for name, each in names.items() if is_in_the_run_off(debate, each)}
    if (choice := names.get(exact(vote))) is not None and not takes_only_write_ins(debate):
        return Ballot(choice)
    if takes_write_ins(debate) and len(vote) <= WRITE_IN_CHARS:
        return write_in(debate, vote, read)
    raise InvalidInput(f"The vote must be {how_to_vote(debate, form, seat, read)}.")


def choices_due(debate: Debate, form: Form, read: Reader) -> list[str]:
    """The names that a vote may have now. Empty if it is not one of a few."""
    rules, options = rules_of(debate), ballot_options(debate, read)
    if form is Form.RUN_OFF:
        options = [options[index] for index in run_off_options(debate)]
    listed = rules.takes_vote(debate, form) and rules.asks_for_a_vote(debate, form, "")
    return choice_names(options) if listed and not takes_only_write_ins(debate) else []


def takes_own_answer(debate: Debate, form: Form) -> bool:
    """Whether a vote may now be a few words of the voter's own."""
    rules = rules_of(debate)
    short = not (form.is_ballot or rules.asks_for_a_vote(debate, form, ""))
    return rules.takes_vote(debate, form) and (short or takes_write_ins(debate))


def how_to_vote(debate: Debate, form: Form, seat: str, read: Reader) -> str:
    if form is Form.RANKING:
        example = " > ".join(sorted(ranked_by(debate, seat).values()))
        return f"the other seats, the best first, as in {example}"
    if form is Form.VERDICTS:
        return "the findings' numbers, as in confirm 1, 3; reject 2"
    names = choices_due(debate, form, read)
    return f"one of: {', '.join(names)}" if names else "a short answer"


def why_not_counted(debate: Debate, turn: TurnRecorded) -> str | None:
    """For a turn that came with no ballot. None if none was to be expected of it."""
    form = debate.phase_of(turn.step).form
    if form in (Form.PROPOSAL, Form.ANSWER) or not rules_of(debate).takes_vote(debate, form):
        return None
    if turn.seat not in debate.protocol.voters:
        is_chair = any(seat.name == turn.seat for seat in debate.protocol.seats)
        return None if is_chair else _no_voter(debate, turn.seat)
    voted = any(ballot.event.seat == turn.seat for ballot in debate.ballots)
    result = f"{turn.seat}'s earlier vote stands" if voted else f"{turn.seat} has not voted"
    choices = "an option's name" if on_options(debate) else "support, conditional or oppose"
    choices = "a short answer" if takes_write_ins(debate) else choices
    return f"The turn holds no clear vote, so {result}. A `vote` of {choices} is never misread."


def _no_voter(debate: Debate, name: str) -> str:
    voters = ", ".join(debate.protocol.voters)
    return f"{name} has no vote here, so this is not counted. The voters are {voters}."
