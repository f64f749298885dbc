"""Which of a protocol's phases a debate passes over, given its question and how it has gone."""

from moothall.domain.debate.answers import seeks_answer
from moothall.domain.debate.findings import merged_findings
from moothall.domain.debate.question_type import is_open
from moothall.domain.debate.state import Debate
from moothall.domain.protocols.definition import Form, Phase
from moothall.domain.texts import TextRef
from moothall.domain.values import OFFLINE
from moothall.domain.voting.answer_tally import FEWEST_TO_RANK, count_answers
from moothall.domain.voting.final_ballots import run_off_options, unanimous_at_once

FOR_A_VOTE = (Form.BALLOT, Form.RUN_OFF)
FOR_AN_ANSWER = (Form.ANSWER, Form.RANKING)


def is_needless(debate: Debate, phase: Phase[TextRef]) -> bool:
    form, answering = phase.form, seeks_answer(debate)
    if form in (FOR_A_VOTE if answering else FOR_AN_ANSWER) or _all_agree(debate, form):
        return True
    match form:
        case Form.MOTION:
            return not is_open(debate)
        case Form.RUN_OFF:
            return not run_off_options(debate)
        case Form.RANKING:
            tally = count_answers(debate)
            return tally.outcome is not None or len(tally.answers) < FEWEST_TO_RANK
        case Form.VERDICTS:
            return not merged_findings(debate)
        case Form.RECORD:  # the offline provider could only repeat what code assembles anyway
            chair = debate.holders[phase.seats[0]]
            return chair is not None and chair.name == OFFLINE
    return False


def _all_agree(debate: Debate, form: Form) -> bool:
    """A chair still writes up an agreement that took a debate to reach."""
    if not seeks_answer(debate):
        return bool(unanimous_at_once(debate))
    debated = len({turn.event.step for turn in debate.turns}) > 1
    return count_answers(debate).is_unanimous and not (debated and form is Form.RECORD)
