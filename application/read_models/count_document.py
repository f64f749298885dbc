"""The count of a concluded debate, as its decision's row holds it."""

from collections.abc import Iterator
from typing import Any

from moothall.application.read_models import documents
from moothall.domain.debate.findings import every_finding
from moothall.domain.debate.options import on_options
from moothall.domain.debate.question_type import is_open
from moothall.domain.debate.state import Debate
from moothall.domain.events.fields import Finding
from moothall.domain.rule_sets.registry import count
from moothall.domain.voting.answer_tally import AnswerTally
from moothall.domain.voting.review_tally import ReviewTally
from moothall.domain.voting.tally import Tally


def on_motion(debate: Debate) -> bool:
    return not on_options(debate) and count(debate).motion != debate.opened.brief.topic


def count_document(debate: Debate) -> documents.Count:
    tally = count(debate)
    return documents.Count(
        motion=None if on_options(debate) else tally.motion,
        counts=tuple(tally.counts.items()),
        confidence=tally.confidence,
        absent=tally.absent,
        votes=[(ballot.seat, ballot.choice) for ballot in tally.ballots],
        changes=tally.changes,
        unreadable=[ballot.seat for ballot in tally.ballots if ballot.unreadable],
        dissenters=[ballot.seat for ballot in tally.dissenters],
        conditions=tally.conditions,
        yes_or_no=not (debate.opened.brief.options or on_motion(debate) or is_open(debate)),
        **_what_was_counted(debate, tally),
    )


def _what_was_counted(debate: Debate, tally: Tally) -> dict[str, Any]:
    if isinstance(tally, ReviewTally):
        return {"method": "findings", "findings": list(_findings(debate, tally))}
    if not isinstance(tally, AnswerTally):
        return {}
    answers = [
        documents.PlacedAnswer(
            seat=seat,
            place=tally.places[seat],
            short=tally.held.get(seat),
            turn=turn.index,
            whole=turn.speech if seat in tally.best else None,
        )
        for seat, turn in tally.answers.items()
    ]
    return {
        "method": "schulze" if tally.method == "ranking" else tally.method,
        "answers": sorted(answers, key=lambda answer: answer.place),
    }


def _findings(debate: Debate, tally: ReviewTally) -> Iterator[documents.Finding]:
    for each in tally.findings:
        yield _finding(
            each.finding.worst,
            standing=each.standing,
            raised_by=each.finding.seats,
            other_wordings=[
                f.problem for _, f in each.finding.raised if f is not each.finding.worst
            ],
            confirmed_by=each.confirmed_by,
            rejected_by=each.rejected_by,
        )
    for seat, finding in every_finding(debate):
        if finding.number is None:
            yield _finding(finding, standing="set aside", raised_by=[seat])


def _finding(finding: Finding, **judged: object) -> documents.Finding:
    own = {name: value for name, value in finding if name in documents.Finding.model_fields}
    return documents.Finding(**own, **judged)
