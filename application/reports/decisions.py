"""One line for each decision."""

from pydantic_core import from_json

from moothall.application.messages.reports import DecisionLine
from moothall.application.ports.rows import StateRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.view_builder import summary_view
from moothall.application.reports.row_helpers import debate_marks, outcome_of, worded
from moothall.domain.voting.dissent import stance


def decision_line(snapshot: Snapshot, state: StateRow, doc: str) -> DecisionLine:
    debate, decision = summary_view(snapshot, state), from_json(doc)
    vote, record = decision["vote"] or {}, decision["record"] or {}
    summary = record.get("summary") or filter(None, [decision["synthesis"]])
    topic, *pieces = worded(
        snapshot, state.stream, [from_json(state.doc)["brief"]["topic"], *summary]
    )
    votes, outcome = vote.get("votes", ()), outcome_of(decision)
    return DecisionLine(
        **debate.model_dump(include={"id", "protocol", "status", "outcome"}),
        decided_at=decision["decided_at"],
        topic=topic,
        confidence=vote.get("confidence"),
        ballots=len(votes) if vote else None,
        dissenters=[seat for seat, choice in votes if stance(choice, outcome) == "dissented"],
        absent=vote.get("absent", []),
        summary=" ".join(pieces),
        marks=debate_marks(state),
    )
