"""What a count means under rules 2: `go` and `stop` never stand for words that a seat wrote."""

from dataclasses import replace

from moothall.domain.choices import Option, Outcome, Vote
from moothall.domain.debate.options import on_options
from moothall.domain.debate.state import Debate
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import TextRef
from moothall.domain.voting.tally import Tally


def with_meaning(debate: Debate, counted: Tally) -> Tally:
    tally = replace(counted, motion=_voted_on(debate, counted))
    if on_options(debate):
        return tally
    if any(isinstance(ballot.choice, Option) for ballot in tally.ballots):
        return _among_write_ins(tally)
    if tally.motion != debate.opened.brief.topic:
        if tally.outcome is Outcome.GO:
            return replace(tally, outcome=Outcome.ANSWERED)
        if tally.outcome is Outcome.STOP:  # to reject one answer is not to give another
            return replace(tally, outcome=None, agreeing=None)
    return replace(tally, agreeing=None) if tally.is_split else tally


def _voted_on(debate: Debate, tally: Tally) -> TextRef:
    """A synthesis is the motion only if it came before the ballots."""
    if debate.protocol.has_a_decider:
        return debate.opened.brief.topic
    voted_at = [(ballot.step.round, ballot.step.position) for ballot in tally.ballots]
    for turn in (envelope.event for envelope in reversed(debate.turns)):
        drafted = debate.phase_of(turn.step).form in (Form.MOTION, Form.SYNTHESIS)
        if drafted and all((turn.step.round, turn.step.position) < at for at in voted_at):
            return turn.speech
    return debate.opened.brief.topic


def _among_write_ins(tally: Tally) -> Tally:
    counts = {choice: votes for choice, votes in tally.counts.items() if votes}
    on_the_motion = sum(isinstance(ballot.choice, Vote) for ballot in tally.ballots)
    if 2 * on_the_motion > len(tally.voters):
        return replace(tally, counts=counts, agreeing=None if tally.is_split else tally.agreeing)
    most = (choice for choice, votes in counts.items() if 2 * votes > len(tally.voters))
    winner = next((choice for choice in most if isinstance(choice, Option)), None)
    return replace(tally, counts=counts, outcome=winner, agreeing=winner)
