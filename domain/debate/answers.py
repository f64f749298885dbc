"""The answers that seats have given to an open question. None of it changes with an erasure."""

from collections import defaultdict

from moothall.domain.choices import Answer
from moothall.domain.debate.anonymous_labels import LETTERS, shuffled
from moothall.domain.debate.question_type import is_open
from moothall.domain.debate.state import Debate
from moothall.domain.events import TurnRecorded
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import TextRef


def seeks_answer(debate: Debate) -> bool:
    """Whether it ends in one of the seats' answers, and not in a vote on a motion."""
    protocol = debate.protocol
    return protocol.verdict == "answer" or (protocol.has(Form.ANSWER) and is_open(debate))


def latest_answers(debate: Debate) -> dict[str, TurnRecorded]:
    """By seat, those of the last step that asked for one, in an order that favours no seat."""
    if (last := debate.last_turn(Form.PROPOSAL, Form.ANSWER)) is None:
        return {}
    given = {turn.event.seat: turn.event for turn in debate.turns if turn.event.step == last.step}
    voters = shuffled(debate, debate.protocol.voters)
    return {seat: given[seat] for seat in voters if seat in given}


def ranked_by(debate: Debate, voter: str) -> dict[str, str]:
    """The seats whose answers this voter ranks, by the letters that it alone knows them by."""
    others = shuffled(debate, latest_answers(debate).keys() - {voter}, voter)
    return dict(zip(LETTERS, others, strict=False))


def wordings(debate: Debate) -> list[list[TextRef]]:
    """For each distinct short answer, every way in which a seat wrote it."""
    found: dict[Answer, list[TextRef]] = defaultdict(list)
    for cast in (ballot.event for ballot in debate.ballots):
        if isinstance(cast.choice, Answer) and cast.write_in:
            found[cast.choice].append(cast.write_in)
    return list(found.values())


def short_answers(debate: Debate) -> tuple[TextRef, ...]:
    """One outlives the erasure of one seat's words, if another gave it too."""
    return tuple(
        min(refs, key=lambda ref: ref.commitment in debate.erased) for refs in wordings(debate)
    )
