"""debate-hall's decision record, widened to hold every speaker and a counted vote."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from moothall.adapters.formats.debate_hall.threads import status_name, turns_of, with_offset
from moothall.adapters.formats.outcomes import outcome_label
from moothall.application.messages.views import DebateView
from moothall.application.timestamps import iso_time
from moothall.domain.choices import Vote
from moothall.domain.errors import Refused
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.protocols.wind_wall_door import DIALECTIC

VOICES = {"Wind": "wind_perspectives", "Wall": "wall_constraints", "Door": "door_refinements"}


def decision_record(debate: DebateView) -> dict[str, Any]:
    if debate.status in UNFINISHED:
        raise Refused(f"'{debate.id}' is {debate.status}, so it has no decision record yet.")
    decision, consensus = debate.decision, consensus_metadata(debate) or {}
    synthesis = decision.synthesis if decision else ""
    said: dict[str, list[str]] = {}
    for turn in turns_of(debate):
        said.setdefault(turn.role, []).append(turn.content)
    return {
        "thread_id": debate.id,
        "topic": debate.topic,
        "decided_at": decided_at(debate).replace("+00:00", "Z"),
        "synthesis": synthesis,
        "decision_hash": hashlib.sha256(synthesis.encode()).hexdigest(),
        "status": status_name(debate.status),
        **{key: said.get(role, []) for role, key in VOICES.items()},
        "consensus_reached": consensus.get("consensus_reached", False),
        "consensus_votes": {role: consensus.get(f"{role}_approved") for role in ("wind", "wall")},
        "refinement_count": consensus.get("refinement_count", 0),
        "extracted_at": iso_time(datetime.now(UTC)),
        "source_hash": debate.head,
        "turn_count": debate.turn_count,
        "other_voices": {role: texts for role, texts in said.items() if role not in VOICES},
        "outcome": outcome_label(debate),
        "answer": decision.answer if decision else None,
        "conditions": decision.conditions if decision else [],
        "withdrawn": bool(decision and decision.withdrawn),
        "superseded_by": debate.superseded_by,
        "tally": decision.tally if decision else {},
        "votes": decision.votes if decision else debate.standing_votes,
        "absent": decision.absent if decision else debate.awaiting,
        "minority_report": [d.model_dump() for d in decision.minority_report] if decision else [],
        "offline": debate.offline,
    }


def decided_at(debate: DebateView) -> str:
    """The time of the last turn; with no turns, that of the closing."""
    if turns := turns_of(debate):
        return turns[-1].timestamp
    if debate.decision:
        return with_offset(debate.decision.decided_at)
    return with_offset(debate.force_close.at if debate.force_close else debate.updated_at)


def consensus_metadata(debate: DebateView) -> dict[str, Any] | None:
    """How Wind and Wall last voted on Door's synthesis, or None if they never did."""
    if debate.protocol != DIALECTIC.name or not debate.ballots:
        imported = debate.imported.consensus if debate.imported else None
        return dict(imported) if imported else None
    last_round = debate.ballots[-1].round
    approves = {b.seat: b.vote == Vote.SUPPORT for b in debate.ballots if b.round == last_round}
    reached = bool(approves.get("Wind") and approves.get("Wall"))
    return {
        "consensus_reached": reached,
        "wind_approved": approves.get("Wind"),
        "wall_approved": approves.get("Wall"),
        "refinement_count": len({b.round for b in debate.ballots if b.vote != Vote.SUPPORT}),
        "max_refinements_reached": bool(debate.decision and not (reached or debate.limit_reached)),
    }
