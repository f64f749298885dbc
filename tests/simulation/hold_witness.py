"""The part of the witness that judges legal holds and expiry, from the log and the stored texts."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from simulation.surroundings import EPOCH


@dataclass
class _Debate:
    follows: str | None = None
    originals: dict = field(default_factory=dict)
    """By the commitment of each text that it copied as a follow-up, that of the original."""
    ended_at: float | None = None
    holds: dict = field(default_factory=dict)
    """By the `seq` of each hold that stands, the commitments that it must keep."""
    released_at: int = 0
    """The log's length at its last release."""
    had: set | None = None
    """The commitments that were stored when it expired or was deleted."""


class HoldWitness:
    def __init__(self, require):
        self._require = require
        self._debates = defaultdict(_Debate)
        self._stored = {}
        self._length = 0
        self._erase_after = None
        self._placed = {}
        """By the request that placed each hold, its debate."""

    def judge(self, events, stored):
        """One commit. `stored` gives each text's stream and body after it, by commitment."""
        for event in events:
            self._length += 1
            if event["type"] == "workspace.policy_set":
                self._erase_after = event["data"]["policy"]["erase_after"]
            else:
                self._judge_event(self._debates[event["stream"]], event)
        self._stored = stored
        for debate in self._debates.values():
            for kept in debate.holds.values():
                self._require(kept <= stored.keys(), "held", "a text went under a hold")

    def _judge_event(self, debate, event):
        data = event["data"]
        match event["type"]:
            case "debate.opened":
                if earlier := data["brief"].get("follows"):
                    debate.follows = earlier["stream"]
                    debate.originals = {c["text"]["commitment"]: c["of"] for c in earlier["copies"]}
            case "debate.concluded" | "debate.force_closed" if debate.ended_at is None:
                debate.ended_at = _seconds(event)
            case "hold.placed":
                request = event["actor"]["name"]
                self._require(request not in self._placed, "no double", f"{request} held twice")
                self._require(debate.had is None, "held", "a hold came too late and was accepted")
                self._placed[request] = event["stream"]
                own = self._texts_of(event["stream"])
                copied = {debate.originals[copy] for copy in own & debate.originals.keys()}
                debate.holds[event["seq"]] = own | copied
            case "hold.released":
                self._require(
                    data["hold"] in debate.holds, "no double", "a hold was released twice"
                )
                debate.holds.pop(data["hold"], None)
                debate.released_at = self._length
            case "debate.deleted":
                debate.had = self._texts_of(event["stream"])
            case "debate.expired":
                on_time = self._is_due(debate, _seconds(event))
                self._require(on_time, "expiry", "a debate expired before its time, or twice")
                debate.had = self._texts_of(event["stream"])

    def standing(self):
        return {(name, seq) for name, debate in self._debates.items() for seq in debate.holds}

    def acknowledged_hold(self, stream, request):
        self._require(self._placed.get(request) == stream, "held", "a hold is not on record")

    def refused_hold(self, stream, request, error):
        self._require("too late" in str(error), "held", f"a hold was refused: {error}")
        self._require(request not in self._placed, "held", "a hold both won and came too late")
        self._require(self._is_gone(stream), "held", "a hold came too late, and texts remain")

    def due(self, now):
        return {name for name, debate in self._debates.items() if self._is_due(debate, now)}

    def shielded_since(self, length):
        """The debates under a hold, their own or a follow-up's, at any time since that length."""
        held = (
            (name, debate.follows)
            for name, debate in self._debates.items()
            if debate.holds or debate.released_at > length
        )
        return set().union(*held) - {None}

    def acknowledged_expiry(self, due):
        self._require(all(map(self._is_gone, due)), "expiry", "a debate that was due has its texts")

    def _is_due(self, debate, now):
        if None in (self._erase_after, debate.ended_at) or debate.had is not None:
            return False
        return debate.ended_at + self._erase_after <= now

    def _is_gone(self, stream):
        had = self._debates[stream].had
        return had is not None and had.isdisjoint(self._stored)

    def _texts_of(self, stream):
        return {commitment for commitment, (name, _) in self._stored.items() if name == stream}


def _seconds(event):
    return (datetime.fromisoformat(event["at"]) - EPOCH).total_seconds()
