"""Which ballots decide a vote that may end early or go to a run-off."""

from collections import Counter

from moothall.domain.choices import Option, Vote
from moothall.domain.debate.options import on_options
from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast
from moothall.domain.protocols.definition import Form

_YES_OR_NO = (Vote.SUPPORT, Vote.OPPOSE)


def cast_in(debate: Debate, form: Form) -> list[BallotCast]:
    """The ballots of the latest round that had any in this form."""
    cast = [b.event for b in debate.ballots if debate.phase_of(b.event.step).form is form]
    return [ballot for ballot in cast if ballot.step.round == cast[-1].step.round]


def unanimous_at_once(debate: Debate) -> list[BallotCast]:
    """A quick debate's opening ballots, if they settle it. They give no conditions to go on."""
    opening = cast_in(debate, Form.PROPOSAL) if debate.protocol.quick else []
    if len(opening) < len(debate.protocol.voters) or len({b.choice for b in opening}) != 1:
        return []
    choice = opening[0].choice
    decides = isinstance(choice, Option) if on_options(debate) else choice in _YES_OR_NO
    return opening if decides else []


def run_off_options(debate: Debate) -> list[Option]:
    """The two that led and any level with them. Empty if there is to be no run-off."""
    votes = Counter(ballot.choice for ballot in cast_in(debate, Form.BALLOT))
    options = {choice: n for choice, n in votes.items() if isinstance(choice, Option)}
    if len(options) < 2 or 2 * max(votes.values()) > len(debate.protocol.voters):
        return []
    second = sorted(options.values())[-2]
    return sorted(option for option, n in options.items() if n >= second)
