"""Mapping a debate to a debate-hall thread, with its mode, status and turns."""

import math
from dataclasses import dataclass
from typing import Any

from moothall.application.messages.views import DebateView, Failure, Turn
from moothall.domain.events.fields import Origin
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.cognition_checks import OWN
from moothall.domain.protocols.wind_wall_door import MEDIATED

MODES = ("fixed", "mediated", "speed", "raci")
TURNS_A_ROUND = 3
USUAL_TURNS, USUAL_ROUNDS = 12, 4
"""The limits that debate-hall assumes unless a mode or a caller has its own."""
OCTAVE_OFF = "octave-off"
"""The mark on a thread whose `octave_mode` is false."""
NO_VOTE = "no-vote"
"""The mark on a standard run whose tier does not require consensus."""

_STATUSES = {Status.DECIDED: "synthesis", Status.EXHAUSTED: "exhaustion"}
_SESSIONS = {"consult": "consultation", "committee": "committee"}


@dataclass(frozen=True)
class ThreadTurn:
    role: str
    content: str
    timestamp: str
    cognition: str | None
    turn: Turn


def protocol_for(mode: str) -> Any:
    """For `OpenDebate`. Opened by hand, speed and raci enforce no order, like mediated."""
    return mode if mode in MODES[:2] else MEDIATED.model_copy(update={"name": mode})


def status_name(status: Status) -> str:
    return _STATUSES.get(status, status.value)


def mode_of(debate: DebateView) -> str:
    return debate.protocol if debate.protocol in MODES else "mediated"


def session_type_of(debate: DebateView) -> str:
    return _SESSIONS.get(debate.protocol, "debate")


def max_rounds_of(debate: DebateView) -> int:
    """With no limit on rounds, as many as the turns allow."""
    enough = math.ceil(debate.limits.turns / TURNS_A_ROUND)
    return max(USUAL_ROUNDS, enough) if debate.limits.rounds is None else debate.limits.rounds


def with_offset(time: str) -> str:
    return time.replace("Z", "+00:00")


def turns_of(debate: DebateView) -> list[ThreadTurn]:
    """An erased turn reads as the reason for its erasure."""
    reasons = {index: r.reason for r in reversed(debate.redactions) for index in r.turns}
    return [
        ThreadTurn(
            role=turn.seat,
            content=f"[REDACTED: {reasons[turn.index]}]" if turn.erased else turn.content,
            timestamp=with_offset(turn.claimed_at or turn.at),
            cognition=turn.cognition or _by_seat(debate, turn),
            turn=turn,
        )
        for turn in debate.transcript
    ]


def _by_seat(debate: DebateView, turn: Turn) -> str | None:
    ran = turn.origin is Origin.RUNNER and debate.protocol != "raci"
    return OWN.get(turn.seat.casefold()) if ran else None


def model_of(turn: Turn) -> str | None:
    """As the tier names it, without the provider in front."""
    if turn.origin is not Origin.RUNNER or turn.model is None:
        return turn.model
    name = turn.model.removeprefix("cli:")
    return name.partition(":")[2] or name


def missed_observations(debate: DebateView) -> list[Failure]:
    """debate-hall shows each as a turn. They come last, so that real turns keep their index."""
    return [f for f in debate.failures if f.phase == "observation" and debate.decision]


def turn_count_of(debate: DebateView) -> int:
    return debate.turn_count + len(missed_observations(debate))
