"""What an agent is told about taking part."""

from moothall.domain.errors import InvalidInput
from moothall.domain.parsing.cognition_checks import OWN
from moothall.domain.protocols.wind_wall_door import DIALECTIC

INSTRUCTIONS = (
    "Structured debates with a verifiable record. Before deciding, try search_decisions. Use ask "
    "or resolve_question to have models debate; init_debate, consult or convene to take the turns "
    "yourself."
)

CORE_INSTRUCTIONS = (
    "Decisions, answers and reviews from several models, with a verifiable record. Try "
    "search_decisions first, then ask."
)

PRIMER = """===PRIMER===
PURPOSE::"Turns may be written in OCTAVE, a compact notation. Plain prose is fine too."
ASSIGN::"KEY::value"
LIST::"[a,b,c]"
BLOCK::"KEY: and then indented lines"
OPERATORS::["A\u2192B leads to","A\u2295B combined","A\u21ccB in tension"]
===END==="""

_MANNERS = {
    "wind": "List at least two options, and ask at least one question.",
    "wall": "Open with [VERDICT], then give [EVIDENCE], without hedging. If it is BLOCKED, "
    "add BLOCK_NATURE::CONSTRAINT or OPPORTUNITY, and REMEDIATION_REQUEST:: with the cure.",
    "door": "Reason in numbered steps, and name the tension that you resolve.",
}


def role_prompt(role: str) -> str:
    seat = DIALECTIC.seat_named(role.strip())
    if seat is None:
        raise InvalidInput("The role is one of Wind, Wall and Door.")
    key = seat.name.casefold()
    return (
        f"You are {seat.name}. {DIALECTIC.charter}\n\n{seat.brief} {_MANNERS[key]}\n\n"
        f"Read the thread with get_debate, then call add_turn with the role {seat.name} and the "
        f"cognition {OWN[key]}."
    )
