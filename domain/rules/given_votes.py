"""A vote that comes as a field, and telling a speaker whose turn was not counted."""

from moothall.domain.choices import NO_OPTION, Choice, Option, Vote, choice_names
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
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.record_turn import may_vote, write_in
from moothall.domain.texts import Reader


def given_ballot(debate: Debate, form: Form, seat: str, vote: str, read: Reader) -> Ballot:
    """Raises InvalidInput unless the seat may vote now, and `vote` names one of its choices."""
    if not may_vote(debate, form, seat):
        voting = rules_of(debate).takes_vote(debate, form)
        raise InvalidInput(_no_voter(debate, seat) if voting else "This phase takes no vote.")
    options = ballot_options(debate, read)
    names: dict[str, Choice] = {NO_OPTION: Vote.OPPOSE} if options else dict(VOTE_WORDS)
    names |= {exact(name): Option(index) for index, name in enumerate(options)}
    if (choice := names.get(exact(vote))) is not None and not takes_only_write_ins(debate):
        return Ballot(choice)
    if takes_write_ins(debate) and len(vote) <= WRITE_IN_CHARS:
        return write_in(debate, vote, read)
    raise InvalidInput(f"The vote must be one of: {', '.join(choice_names(options))}.")


def why_not_counted(debate: Debate, turn: TurnRecorded) -> str | None:
    """For a turn that came with no ballot. None if none was to be expected of it."""
    form = debate.phase_of(turn.step).form
    if form is Form.PROPOSAL or not rules_of(debate).takes_vote(debate, form):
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
