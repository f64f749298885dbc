"""The debates that schedules open: every protocol, with models, with people and with both."""

MODELS = ("sim:one", "sim:two", "sim:three")
SPARE = "sim:spare"

_VOICES = ("Wind", "Wall", "Door")
_MEMBERS = {"members": ("ann", "bob", "cy")}
_RACI = ("responsible", "accountable", "consulted", "informed")

AUTOMATIC = {
    "council": ("council", {}, ("strategist", "skeptic", "chair")),
    "answer": ("answer", _MEMBERS, _MEMBERS["members"]),
    "review": ("review", {}, ("correctness", "security", "clarity")),
    "dialectic": ("dialectic", {}, _VOICES),
    "speed": ("speed", {}, _VOICES),
    "raci": ("raci", {}, _RACI),
    "round-robin": ("round-robin", _MEMBERS, ("ann", "bob", "scribe")),
    "round-robin, moderated": ("round-robin", {"members": ("ann", "bob")}, ("ann", "moderator")),
    "consult": ("consult", {}, ("Advisor",)),
    "committee": ("committee", _MEMBERS, ("ann", "bob", "Chair")),
}
"""By name: the protocol, its roles, and the seats that a person may be given."""
BY_HAND = {
    "fixed": ("fixed", {}),
    "mediated": ("mediated", {}),
    "consult, by hand": ("consult", {}),
    "committee, by hand": ("committee", _MEMBERS),
    "committee, with write-ins": ("committee", _MEMBERS | {"decision_type": "vote"}),
}
SHAPES = (*AUTOMATIC, *BY_HAND)

_BUDGETS = {
    "max_turns": (2, 7),
    "max_rounds": (1, 2),
    "max_tokens": (300, 2000),
    "max_seconds": (0.4, 2),
    "max_chars": (40, 200),
}

_NO_OPTIONS = ("dialectic", "answer", "review")
_TOPICS = {
    "yes or no": "Should we take {}?",
    "options": "Which of them for {}?",
    "open": "What of {}?",
    "unsettled": "Look into {}.",
}


def opening(shape, rng, mark):
    """The fields of an OpenDebate."""
    kind = rng.choice([kind for kind in _TOPICS if kind != "options" or shape not in _NO_OPTIONS])
    fields = {
        "id": mark(),
        "topic": _TOPICS[kind].format(mark()),
        "options": [f"Option {mark()}", f"Option {mark()}"] if kind == "options" else [],
        "context": [f"Some background, {mark()}."] * (rng.randrange(2) or shape == "review"),
        "tags": [mark()],
    }
    if shape in BY_HAND:
        protocol, roles = BY_HAND[shape]
        return fields | {"protocol": protocol, "roles": roles, "max_turns": rng.choice([3, 50])}
    protocol, roles, seats = AUTOMATIC[shape]
    holders = {"moderator": MODELS[0]} if "moderator" in seats else {}
    if rng.random() < 0.35:
        holders |= dict.fromkeys(rng.choices(seats, k=rng.randint(1, 2)), "human")
    return fields | {
        "protocol": protocol,
        "roles": roles,
        "models": MODELS[: rng.randint(1, 2) if len(seats) > 2 and not holders else 1],
        "seats": holders,
        "rounds": rng.randint(1, 2) if protocol in ("round-robin", "dialectic") else None,
        "quick": protocol == "council" and rng.random() < 0.3,
        "fallback": SPARE if rng.random() < 0.4 else None,
        "settings": {"timeout": rng.choice([0.6, 1.5]), "attempts": rng.randint(1, 3)},
        **{name: rng.choice(sizes) for name, sizes in _BUDGETS.items() if rng.random() < 0.06},
    }
