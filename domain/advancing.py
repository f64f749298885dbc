"""What follows by rule from any change: a handoff, a pause or the conclusion."""

from moothall.domain.draft import Draft
from moothall.domain.events import DebateConcluded, RoleHandedOff, RunPaused
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.engine import Conclude, HandOff, Stall, next_step
from moothall.domain.protocols.model import Form
from moothall.domain.record import minority_report, write_record
from moothall.domain.tally import count
from moothall.domain.terms import Limit, PauseCause


def advance(draft: Draft) -> None:
    match next_step(draft.debate):
        case HandOff(step, seats):
            draft.record(RoleHandedOff(step=step, seats=seats, by="rule"))
        case Stall(absent):
            draft.record(RunPaused(cause=PauseCause.NO_QUORUM, absent=absent))
        case Conclude(spent):
            draft.record(_conclusion(draft, spent))


def _conclusion(draft: Draft, spent: Limit | None) -> DebateConcluded:
    debate = draft.debate
    turn = debate.last_turn(Form.SYNTHESIS)
    synthesis = turn.speech if turn else None
    if spent:
        return DebateConcluded(status=Status.EXHAUSTED, synthesis=synthesis, limit=spent)
    if debate.protocol.verdict == "none":
        return DebateConcluded(status=Status.DECIDED, synthesis=synthesis)
    tally = count(debate)
    return DebateConcluded(
        status=Status.STALEMATE if tally.outcome is None else Status.DECIDED,
        outcome=tally.outcome,
        synthesis=synthesis,
        record=write_record(draft, tally) if debate.protocol.verdict == "majority" else None,
        dissent=minority_report(draft, tally),
    )
