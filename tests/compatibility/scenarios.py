"""The debates in stores/*-protocols, and what their models and people say.

The fixture holds the prompts that followed from these replies, so add to this and change nothing.
"""

import json

from support.model_server import completion, error, sensible
from support.scripts import DIFF

OPTIONS = {"topic": "Which queue should we use?", "options": ["Redis", "Kafka"]}
CONTEXT = [{"name": "notes.md", "text": "Jobs take ```four``` hours. Größe: 日本語.\n" * 120}]
OWN = {
    "name": "pair",
    "verdict": "majority",
    "charter": "Be brief.",
    "seats": [{"name": "north", "brief": "Look ahead."}, {"name": "south"}],
    "phases": [
        {"name": "talk", "seats": ["north"], "task": "Say what you think."},
        {"name": "ballot", "seats": ["north", "south"], "form": "ballot"},
    ],
}
PROMPTING = {
    "primer": "House rules apply.",
    "style": "Write plainly.",
    "recent_turns": 2,
    "show_usage": True,
    "briefs": {"debater-1": "Argue for the status quo."},
}

# For each protocol: the arguments, the seats whose model fails, and the seat that a person holds.
_PROTOCOLS = {
    "council": ({}, ("strategist", "skeptic", "cost_roi"), "skeptic"),
    "dialectic": ({}, ("Door",), "Wall"),
    "speed": ({}, ("Wall",), "Door"),
    "raci": ({}, ("accountable",), "accountable"),
    "round-robin": ({"rounds": 2}, ("debater-1", "debater-2", "debater-3"), "debater-2"),
    "consult": ({}, ("Advisor",), "Advisor"),
    "committee": ({}, ("member-1", "member-2"), "member-2"),
    "own": ({"protocol": OWN}, ("south",), "south"),
    "answer": ({"topic": "How should we shard the orders?"}, ("member-1", "member-2"), None),
    "review": ({"topic": "Review this.", "context": [DIFF]}, ("security", "correctness"), None),
}
SCENARIOS = {
    f"{name}-{ending}": {"protocol": name, **fields, **more}
    for name, (fields, _, person) in _PROTOCOLS.items()
    for ending, more in {
        "finished": {},
        "paused": {},
        "waiting": {"seats": {person: "human"}},
    }.items()
    if person or ending != "waiting"
} | {
    "council-options": OPTIONS,
    "council-options-paused": OPTIONS,
    "council-open": {"topic": "How should we shard the orders table?", "language": "German"},
    "council-cut": {"context": CONTEXT, "settings": {"context_window": 2000}},
    "council-unreadable": {"prices": {"openai:m": {"input": 1.25, "output": 10}}},
    "council-miscounted": OPTIONS,
    "dialectic-stalemate": {"protocol": "dialectic", "rounds": 2},
    "dialectic-unreadable": {"protocol": "dialectic", "rounds": 1},
    "round-robin-moderated": {
        "protocol": "round-robin",
        "rounds": 2,
        "seats": {"moderator": "openai:m"},
        "prompting": PROMPTING,
        "max_chars": 200,
    },
}


def answer(name, *, failing=True):
    """The model's script for this debate."""
    protocol = next(known for known in _PROTOCOLS if name.startswith(known))

    def script(request):
        form, seat = request.form, request.seat
        late = form == "ballot" or protocol not in ("council", "committee")
        if failing and name.endswith("paused") and seat in _PROTOCOLS[protocol][1] and late:
            return error(401)
        if form == "ballot" and name.endswith("unreadable") and seat in ("skeptic", "Wind"):
            return completion("There is much to say on both sides.")
        if form == "ballot" and name.endswith("miscounted"):
            return "### Redis\nToo fragile.\n\n### Kafka\nDurable. I vote for Kafka."
        return sensible(request, _vote(name, seat, form))

    return script


def _vote(name, seat, form):
    against = (seat, form) == ("risk_analyst", "proposal") or seat == "cost_roi"
    if "options" in name or "miscounted" in name:
        return "Redis" if against else "Kafka"
    return "oppose" if against or (name.endswith("stalemate") and seat == "Wind") else "support"


def prompts_sent(server):
    """Sorted, because the seats of one phase are asked in any order."""
    return sorted([r.system, r.user, json.dumps(_schema(r.body))] for r in server.requests)


def _schema(body):
    return body.get("response_format", {}).get("json_schema", {}).get("schema")


def go_on(desk, server, name):
    """Take an unfinished debate to its end. Returns what was asked on the way, and the result."""
    server.script, server.requests = answer(name, failing=False), []
    while (debate := desk.show(name)).status in ("active", "paused"):
        if debate.next and not debate.next.by_model:
            desk.say(debate.next.seats[0], "Support. It pays back.", id=name)
        else:
            desk.resume(id=name)
    decision = debate.decision.model_dump(mode="json", exclude={"decided_at"})
    for ranked in decision["answers"]:  # a turn's number depends on which seat replied first
        ranked["turn"] = debate.transcript[ranked["turn"]].content
    return {"sent": prompts_sent(server), "status": debate.status, "decision": decision}
