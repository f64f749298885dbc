"""A debate as an OCTAVE transcript, laid out as debate-hall's readers expect it."""

from collections.abc import Callable

from moothall.adapters.formats.debate_hall.threads import ThreadTurn, mode_of, status_name, turns_of
from moothall.adapters.formats.octave.seals import sealed
from moothall.adapters.formats.octave.syntax import (
    block,
    document,
    in_pieces,
    inline,
    is_bare,
    listing,
    literal,
    quoted,
)
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.oversight_phrases import hidden_notice
from moothall.application.messages.views import DebateView


def to_transcript(debate: DebateView, *, seal: bool = False) -> str:
    turns, decision = turns_of(debate), debate.decision
    quote = in_pieces if seal else quoted
    meta = {
        "THREAD_ID": quote(debate.id),
        "TOPIC": quote(debate.topic),
        "MODE": mode_of(debate),
        "STATUS": status_name(debate.status),
    }
    if outcome := outcome_label(debate):
        meta["OUTCOME"] = quote(outcome)
    if debate.offline:
        meta["OFFLINE"] = literal(True)
    if debate.hidden_seats:
        meta["NOTICE"] = quote(hidden_notice(debate.hidden_seats))
    roles = sorted({turn.role for turn in turns})
    text = document(
        "DEBATE_TRANSCRIPT",
        [
            block("META", meta),
            "PARTICIPANTS::" + inline(role if is_bare(role) else quote(role) for role in roles),
            "TURNS::" + listing(_line(n, turn, quote) for n, turn in enumerate(turns, 1)),
            "SYNTHESIS::" + (quote(decision.synthesis) if decision else literal(None)),
        ],
    )
    return sealed(text) if seal else text


def _line(number: int, turn: ThreadTurn, quote: Callable[[str], str]) -> str:
    role, cognition = turn.role, turn.cognition or "UNKNOWN"
    # The parser reads `Wind[PATHOS]` as `Wind<PATHOS>`, so both spellings give the same shape.
    speaker = f"{role}[{cognition}]" if is_bare(role) else quote(f"{role}<{cognition}>")
    return f"T{number}::{speaker}::{quote(turn.content)}"
