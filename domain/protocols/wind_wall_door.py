"""Three-seat protocols: Wind explores options, Wall tests them, and Door combines the two."""

from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

_NAMES = ("Wind", "Wall", "Door")
_BRIEFS = (
    "Widen the field. Offer distinct possibilities, the unobvious ones too, and ask what nobody "
    "has asked yet.",
    "Hold each idea against the facts. Say what cannot work and why, give your evidence, and say "
    "what would change your mind.",
    "Find the course that keeps the best of the possibilities and respects every real constraint.",
)
_CHARTER = (
    "You are one of three voices working a question through to a sound answer. Be concrete and "
    "brief, invent no facts, and answer in the language of the question."
)
_VOICES = tuple(Seat[str](name=n, brief=b) for n, b in zip(_NAMES, _BRIEFS, strict=True))
_UNBRIEFED = tuple(Seat[str](name=name) for name in _NAMES)


def _vote(seat: str) -> Phase[str]:
    return Phase[str](
        name="ballot",
        seats=(seat,),
        form=Form.BALLOT,
        sees=("thesis", "antithesis"),
        task="Vote on the motion as it is written. If you cannot support it, say what must change.",
    )


DIALECTIC = Protocol[str](
    name="dialectic",
    verdict="unanimous",
    rounds=4,  # the first synthesis and three refinements
    charter=_CHARTER,
    seats=_VOICES,
    phases=(
        Phase[str](
            name="thesis",
            seats=("Wind",),
            stage="opening",
            task="List the ways this could be approached, and end with the question that matters "
            "most.",
        ),
        Phase[str](
            name="antithesis",
            seats=("Wall",),
            stage="opening",
            task="Say which of these approaches survive contact with the facts, and what limits "
            "any answer must respect.",
        ),
        Phase[str](
            name="synthesis",
            seats=("Door",),
            form=Form.SYNTHESIS,
            task="Write one complete answer, as numbered steps. If an earlier answer of yours was "
            "voted down, meet each objection in this one.",
        ),
        _vote("Wind"),
        _vote("Wall"),
    ),
)

SPEED = Protocol[str](
    name="speed",
    charter=_CHARTER,
    seats=_VOICES,
    phases=(
        Phase[str](name="thesis", seats=("Wind",), task="Give two or three options, a line each."),
        Phase[str](name="antithesis", seats=("Wall",), task="Name what rules any of them out."),
        Phase[str](
            name="synthesis", seats=("Door",), form=Form.SYNTHESIS, task="Decide, in a few steps."
        ),
    ),
)

FIXED = Protocol[str](
    name="fixed",
    by_hand=True,
    seats=_UNBRIEFED,
    phases=tuple(Phase[str](name="turn", seats=(name,)) for name in _NAMES),
)

MEDIATED = Protocol[str](
    name="mediated", by_hand=True, seats=_UNBRIEFED, phases=(Phase[str](name="turn"),)
)
