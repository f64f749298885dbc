"""Resume's refusal for a removed agent's seats, with the command that fills them."""

import shlex

from moothall.application.messages.agents import EmptySeats


def with_resume_command(refusal: EmptySeats, debate_id: str) -> EmptySeats:
    seats = " ".join(f"--seat {shlex.quote(f'{seat}=AGENT')}" for seat in refusal.agents)
    return refusal.advising(f"Name another agent or a model: moothall resume {debate_id} {seats}")
