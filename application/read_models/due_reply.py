"""What a person who has the floor is asked for: the task, and whatever there is to choose from."""

from moothall.application.messages.overview import DueReply
from moothall.application.messages.views import ReviewFinding
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.loading import reader
from moothall.application.read_models.words import Words
from moothall.domain.debate.answers import latest_answers
from moothall.domain.debate.findings import Merged, merged_findings
from moothall.domain.debate.options import option_names, takes_only_write_ins
from moothall.domain.debate.state import Debate
from moothall.domain.prompts.render import prompting_of
from moothall.domain.protocols.definition import Form
from moothall.domain.rules.given_votes import choices_due, takes_own_answer
from moothall.domain.texts import TextRef
from moothall.domain.voting.tally import motion_of


def due_reply(snapshot: Snapshot, debate: Debate) -> DueReply | None:
    """None if nobody has the floor, or only models do."""
    floor = debate.floor
    if floor is None or (floor.seats and all(map(debate.holders.get, floor.seats))):
        return None
    phase, read = debate.phase_of(floor.step), reader(snapshot, debate.stream)
    form, briefs, motion = phase.form, _briefs(debate), motion_of(debate)
    on_a_motion = form is Form.BALLOT and motion != debate.opened.brief.topic
    findings = merged_findings(debate) if form is Form.VERDICTS else {}
    raised = [finding for merged in findings.values() for _, finding in merged.raised]
    words = Words(snapshot, debate.stream, [phase.task, motion, [*briefs.values()], raised])
    written_in = form is Form.POSITION and takes_only_write_ins(debate)
    return DueReply(
        form=form,
        task=words.if_any(phase.task),
        briefs={seat: words.of(brief) for seat, brief in briefs.items()},
        motion=words.of(motion) if on_a_motion else None,
        choices=option_names(debate, read) if written_in else choices_due(debate, form, read),
        own_answer=takes_own_answer(debate, form),
        to_rank=sorted(latest_answers(debate)) if form is Form.RANKING else [],
        to_judge=[_finding(findings[number], words) for number in sorted(findings)],
    )


def _briefs(debate: Debate) -> dict[str, TextRef]:
    briefs = {seat.name: seat.brief for seat in debate.protocol.seats if seat.brief}
    return briefs | {own.seat: own.brief for own in prompting_of(debate).seats if own.brief}


def _finding(merged: Merged, words: Words) -> ReviewFinding:
    fields = words.fields(merged.worst, ReviewFinding)
    wordings = dict.fromkeys(words.of(finding.problem) for _, finding in merged.raised)
    others = [wording for wording in wordings if wording != fields["problem"]]
    return ReviewFinding(**fields, other_wordings=others, raised_by=merged.seats)
