"""`get_debate`'s result."""

from moothall.adapters.formats.debate_hall import threads
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.mcp.guidance import PRIMER
from moothall.adapters.mcp.tool import Result
from moothall.application.messages.views import DebateView
from moothall.domain.choices import Vote
from moothall.domain.parsing.prose_vote import agreed_answer

_CYCLE = ("Wind", "Wall", "Door")
_GO_NOGO = {Vote.SUPPORT: "GO", Vote.CONDITIONAL: "CONDITIONAL", Vote.OPPOSE: "NO-GO"}
_RESULTS = {"go": "APPROVED", "iterate": "UNDECIDED", "stop": "REJECTED"}


def thread_state(debate: DebateView) -> Result:
    session_type = threads.session_type_of(debate)
    state: Result = {
        "thread_id": debate.id,
        "topic": debate.topic,
        "mode": threads.mode_of(debate),
        "status": threads.status_name(debate.status),
        "turn_count": threads.turn_count_of(debate),
        "max_turns": debate.limits.turns,
        "max_rounds": threads.max_rounds_of(debate),
        "next_role": _next_role(debate),
        "octave_mode": threads.OCTAVE_OFF not in debate.marks,
        "session_type": session_type,
        "path_contracts": [],
    }
    if debate.decision:
        state["synthesis"] = debate.decision.synthesis
        found = debate.decision.model_dump(include={"answer", "conditions", "withdrawn"})
        found |= {"outcome": outcome_label(debate), "superseded_by": debate.superseded_by}
        state |= {name: value for name, value in found.items() if value}
    if debate.limit_reached:
        state |= {"exhausted": True, "limit_reached": f"max_{debate.limit_reached}"}
    if debate.imported:
        state["imported"] = debate.imported.model_dump(mode="json", include={"findings", "notes"})
    if debate.offline:
        state["offline"] = True
    if session_type != "debate":
        joined_at = _began_at(debate)
        state["participants"] = [{"role": s.name, "joined_at": joined_at} for s in debate.seats]
    if session_type == "committee" and debate.by_hand:
        state["committee_metadata"] = _committee(debate)
    if debate.interjections:
        state["injected_context"] = [
            {"content": note.text, "processed_at": threads.with_offset(note.at)}
            | note.model_dump(exclude={"seq", "at", "actor", "text"})
            for note in debate.interjections
        ]
    return state


def transcript(debate: DebateView, *, metadata: bool, newest: int | None) -> list[Result]:
    turns = threads.turns_of(debate)
    dropped = max(0, len(turns) - newest) if newest and newest > 0 else 0
    notes = [PRIMER, *([f"[{dropped} earlier turns are left out]"] if dropped else [])]
    opened_at = _began_at(debate)
    entries: list[Result] = [
        {"role": "System", "content": n, "timestamp": opened_at} for n in notes
    ]
    for turn in turns[dropped:]:
        entry = {
            "role": turn.role,
            "cognition": turn.cognition,
            "token_output": turn.turn.usage and turn.turn.usage.output_tokens,
            "content": turn.content,
            "timestamp": turn.timestamp,
        }
        claims = {"agent_role": turn.turn.agent_role, "model": threads.model_of(turn.turn)}
        entries.append(entry | claims if metadata else entry)
    for missed in threads.missed_observations(debate):
        entry = {
            "role": missed.seat,
            "cognition": None,
            "token_output": None,
            "content": f"[OBSERVATION FAILED] {missed.cause}",
            "timestamp": threads.with_offset(missed.at),
        }
        entries.append(entry | {"agent_role": None, "model": "system"} if metadata else entry)
    return entries


def _began_at(debate: DebateView) -> str:
    claimed = debate.imported.began_at if debate.imported else None
    return threads.with_offset(claimed or debate.opened_at)


def _next_role(debate: DebateView) -> str | None:
    if debate.next is None:
        return None
    if debate.next.seats:
        return debate.next.seats[0]
    return _CYCLE[debate.turn_count % len(_CYCLE)] if debate.protocol in ("speed", "raci") else None


def _committee(debate: DebateView) -> Result:
    """A member's response is their latest clear vote, or else the first thing they said."""
    members = [seat.name for seat in debate.seats if seat.votes]
    decision_type = debate.phases[-1]
    votes = {ballot.seq - 1: ballot.vote for ballot in debate.ballots}  # each follows its turn
    responses: dict[str, str] = {}
    for turn in threads.turns_of(debate):
        vote = votes.get(turn.turn.seq)
        if turn.role in members and (vote or turn.role not in responses):
            terse = decision_type == "go_nogo" and vote in _GO_NOGO
            responses[turn.role] = _GO_NOGO[Vote(vote or "")] if terse else turn.content
    awaiting = [member for member in members if member not in responses]
    settled = not awaiting or debate.decision is not None
    return {
        "decision_type": decision_type,
        "members": members,
        "responses": responses,
        "awaiting": awaiting,
        "decision": _decision(debate, decision_type, responses, len(members)) if settled else None,
        "votes": debate.standing_votes,
    }


def _decision(debate: DebateView, kind: str, responses: dict[str, str], seats: int) -> str | None:
    outcome = debate.standing_outcome
    if outcome is None:  # rules 1 took no write-ins, so their log holds no ballot for an answer
        unrecorded = kind == "vote" and debate.rules == 1
        return agreed_answer(responses.values(), seats) if unrecorded else None
    if debate.options:
        return outcome
    if outcome not in _RESULTS:
        return outcome.casefold()
    if kind != "go_nogo":
        return _RESULTS[outcome]
    if outcome == "iterate" and Vote.OPPOSE not in debate.standing_votes.values():
        return "CONDITIONAL"
    return "GO" if outcome == "go" else "NO-GO"
