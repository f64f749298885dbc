"""What follows by rule from any change: a handoff, a pause or the conclusion."""

from moothall.domain.debate.draft import Draft
from moothall.domain.events import DebateConcluded, RoleHandedOff, RunPaused
from moothall.domain.events.fields import Limit, PauseCause
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.next_step import Conclude, HandOff, Stall, next_step
from moothall.domain.texts import TextRef
from moothall.domain.voting.review_tally import ReviewTally


def advance(draft: Draft) -> None:
    match next_step(draft.debate):
        case HandOff(step, seats, by):
            draft.record(RoleHandedOff(step=step, seats=seats, by=by))
        case Stall(absent):
            draft.record(RunPaused(cause=PauseCause.NO_QUORUM, absent=absent))
        case Conclude(spent):
            conclude(draft, spent)


def conclude(draft: Draft, spent: Limit | None = None, synthesis: TextRef | None = None) -> None:
    debate, rules = draft.debate, rules_of(draft.debate)
    if synthesis is None and (turn := debate.last_turn(Form.SYNTHESIS)):
        synthesis = turn.speech
    if spent:
        draft.record(DebateConcluded(status=Status.EXHAUSTED, synthesis=synthesis, limit=spent))
    elif debate.protocol.verdict == "none":
        record = None if synthesis else rules.last_positions(draft)
        draft.record(DebateConcluded(status=Status.DECIDED, synthesis=synthesis, record=record))
    else:
        tally = rules.count(debate)
        # A committee closed before most members voted has a synthesis, and no outcome.
        deadlocked = tally.outcome is None and 2 * len(tally.absent) < len(tally.voters)
        synthesis = tally.synthesis or synthesis
        worded = debate.last_turn(Form.RECORD) or not synthesis
        draft.record(
            DebateConcluded(
                status=Status.STALEMATE if deadlocked else Status.DECIDED,
                outcome=tally.outcome,
                synthesis=synthesis,
                record=rules.write_record(draft, tally) if worded else None,
                dissent=rules.minority_report(draft, tally),
                confirmed=tally.confirmed if isinstance(tally, ReviewTally) else None,
            )
        )
