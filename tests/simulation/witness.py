"""What must hold, judged from the database's rows and bytes without the product's help.

Every text that a schedule supplies holds a mark of its own, so its copies can be found anywhere.
"""

import json
import re
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from string import ascii_lowercase

from simulation.hold_witness import HoldWitness
from simulation.scheduler import LONGEST_LAG

ECHO = "Too long:"
"""Begins a provider's error that quotes marks which are not its own."""

_MARK = re.compile(r"zq\d{3,}x")
_VOTE = re.compile(r'"vote": "Option \w+')
"""A vote quotes its option, and neither is a copy of the other."""
_COMMITMENT = re.compile(r'"commitment":"(\w+)"')
_AFTER_A_FORCE_CLOSE = (
    "debate.force_closed",
    "texts.redacted",
    "debate.deleted",
    "calls.abandoned",
    "hold.placed",
    "hold.released",
    "debate.expired",
)
_HELD = "FROM texts WHERE length(salt) + length(body) > 0"
_ONCE_A_REQUEST = ("turn.recorded", "ballot.cast", "context.interjected", "debate.opened")
_CANCEL_SECONDS = 1


@dataclass
class _Stream:
    events: list = field(default_factory=list)
    spoken: set = field(default_factory=set)
    erased: set = field(default_factory=set)
    erased_marks: dict = field(default_factory=dict)
    """With the `seq` and the time of each one's redaction."""
    closed_at: float | None = None
    concluded: bool = False


class Witness:
    def __init__(self, world):
        self._world = world
        self._rows = world.database.rows
        self._numbers = count()
        self.streams = defaultdict(_Stream)
        self.holds = HoldWitness(self._require)
        self.log = []
        """Each event's hash, in the order of commits."""
        self._texts = {}
        """By commitment, the stream and body of every text that was ever stored."""
        self._gone = {}
        """The marks that no text holds any more, and the log's length when the last one went."""
        self._shown = {}
        """By the mark of a reply that is not stored yet, the marks in its prompt."""
        self._carried_out = set()
        self._rows("SELECT 1 FROM events")

    def new_mark(self):
        return (
            "".join(self._world.rng.choices(ascii_lowercase, k=4)) + f"zq{next(self._numbers):03}x"
        )

    @staticmethod
    def marks_in(text):
        return set(_MARK.findall(text))

    def marks_held(self, stream):
        bodies = self._rows("SELECT body FROM texts WHERE stream = ?", stream)
        return sorted(self.marks_in(" ".join(body for (body,) in bodies)))

    def texts_with(self, mark):
        """Commitments, as in the next three: what a redaction asked for now must take away."""
        return {
            c for (c,) in self._rows("SELECT commitment FROM texts WHERE body LIKE ?", f"%{mark}%")
        }

    def texts_of_debate(self, name):
        return {c for (c,) in self._rows(f"SELECT commitment {_HELD} AND stream = ?", name)}

    @staticmethod
    def texts_in(part):
        return set(_COMMITMENT.findall(json.dumps(part, separators=(",", ":"))))

    def texts_of_section(self, name, section):
        opened, *later = (event["data"] for event in self.streams[name].events)
        parts = opened["brief"] | {
            "id": opened["id"],
            "templates": opened["protocol"],
            "synthesis": [data.get("synthesis") for data in later],
        }
        return self.texts_in(parts[section])

    def state(self, stream):
        ((status, doc),) = self._rows("SELECT status, doc FROM states WHERE stream = ?", stream)
        return status, json.loads(doc)

    def owed(self):
        return self._rows("SELECT * FROM ledger WHERE kind != ''")

    def look(self):
        """Judge the commit that was just made."""
        query = "SELECT state, hash FROM events WHERE id > ? ORDER BY id"
        rows = self._rows(query, len(self.log))
        events = [json.loads(state) | {"hash": hash_} for state, hash_ in rows]
        if not events:
            return
        stored = {
            c: (s, body) for s, c, body in self._rows(f"SELECT stream, commitment, body {_HELD}")
        }
        for commitment in sorted(stored.keys() - self._texts.keys()):
            self._texts[commitment] = stored[commitment]
            if not any(event["type"] == "debate.forked" for event in events):
                self._judge_text(*stored[commitment])
        first = events[0]
        if first["type"] in _ONCE_A_REQUEST and first["actor"]["kind"] == "person":
            request = first["actor"]["name"]
            self._require(request not in self._carried_out, "no double", f"{request} ran twice")
            self._carried_out.add(request)
        for event in events:
            self.log.append(event["hash"])
            if not event["type"].startswith("workspace."):
                self._judge_event(self.streams[event["stream"]], event)
        self.holds.judge(events, stored)
        if any(event["type"] == "texts.redacted" for event in events):
            self._judge_erasure(stored)

    def _judge_text(self, name, body):
        for mark in self.marks_in(body):
            late = self._shown.pop(mark, set()) & self.streams[name].erased_marks.keys()
            self._require(not late, "erased", f"a reply to the erased {sorted(late)} was stored")

    def _judge_event(self, stream, event):
        kind, data, now = event["type"], event["data"], self._world.scheduler.now
        stream.events.append(event)
        if stream.closed_at is not None:
            self._require(kind in _AFTER_A_FORCE_CLOSE, "force close", f"{kind} followed it")
        if kind in ("turn.recorded", "ballot.cast"):
            self._judge_contribution(stream, kind, data)
        elif kind == "debate.concluded":
            self._require(not stream.concluded, "no double", "a debate concluded twice")
            stream.concluded = True
        elif kind == "run.paused":
            self._require(data["cause"] != "error", "no crash", "a run paused on an error")
        elif kind == "debate.force_closed" and stream.closed_at is None:
            stream.closed_at = now
        elif kind == "texts.redacted":
            stream.erased.update(data["erased"])
            for _, body in (self._texts[c] for c in data["erased"] if c in self._texts):
                for mark in () if body.startswith(ECHO) else self.marks_in(_VOTE.sub("", body)):
                    stream.erased_marks.setdefault(mark, (event["seq"], now))

    def _judge_contribution(self, stream, kind, data):
        self._require(not stream.concluded, "no double", f"{kind} followed the conclusion")
        step = data["step"]
        if stream.events[0]["data"]["protocol"]["phases"][step["position"]]["seats"]:
            place = kind, step["round"], step["position"], data["seat"]
            self._require(place not in stream.spoken, "no double", f"{place} was recorded twice")
            stream.spoken.add(place)
        if data["origin"] == "runner" and "call" in data:
            runs = (e["data"]["run"] for e in stream.events if e["type"] == "run.started")
            self._require(data["call"]["run"] == max(runs), "no double", "an older run spoke")

    def _judge_erasure(self, stored):
        held = set()
        for name, body in stored.values():
            left = self.marks_in(_VOTE.sub("", body)) & self.streams[name].erased_marks.keys()
            self._require(not left, "erased", f"a stored text still holds {sorted(left)}")
            held |= self.marks_in(body)
        for stream in self.streams.values():
            for mark in stream.erased_marks.keys() - held:
                self._gone.setdefault(mark, len(self.log))

    @contextmanager
    def call(self, prompt):
        """Judge one call to a model, and give the mark for its reply."""
        clock, mark = self._world.scheduler, self.new_mark()
        stream = self.streams[self._texts[min(prompt.texts)][0]] if prompt.texts else _Stream()
        shown = self.marks_in(f"{prompt.system} {prompt.user} {prompt.schema}")
        self._shown[mark[4:]] = shown
        for erased in sorted(shown & stream.erased_marks.keys()):
            seq, when = stream.erased_marks[erased]
            # A prompt that was already on its way from the thread cannot be called back.
            on_its_way = prompt.shown.as_of < seq and clock.now <= when + LONGEST_LAG
            self._require(on_its_way, "erased", f"a later prompt holds {erased}")
        try:
            yield mark
        finally:
            late = stream.closed_at is not None and clock.now > stream.closed_at + _CANCEL_SECONDS
            self._require(not late, "force close", "a call outlived it by over a second")

    def acknowledged(self, head):
        """Another connection must be able to read whatever a caller was told of."""
        self._require(head in self.log, "nothing lost", f"the event {head} is not committed")

    def acknowledged_text(self, text):
        (mark,) = self.marks_in(text)
        stored = any(mark in body for _, body in self._texts.values())
        self._require(stored, "nothing lost", f"the text {mark} was never stored")

    def acknowledged_erasure(self, commitments):
        stored = {commitment for (commitment,) in self._rows(f"SELECT commitment {_HELD}")}
        self._require(not commitments & stored, "erased", "the target was not erased")

    def acknowledged_force_close(self, name):
        self._require(self.streams[name].closed_at is not None, "force close", "none is on record")

    def scrubbed(self, head=None):
        """The files hold nothing that was erased up to that event, or by default at all."""
        length = self.log.index(head) + 1 if head in self.log else len(self.log)
        if gone := {mark for mark, since in self._gone.items() if since <= length}:
            found = self.marks_in(self._world.database.stored_bytes().decode("latin-1"))
            left = sorted(gone & found)
            self._require(not left, "erased", f"the database's bytes still hold {left}")

    def nothing_was_lost(self):
        log = [hash_ for (hash_,) in self._rows("SELECT hash FROM events ORDER BY id")]
        self._require(log == self.log, "nothing lost", "the log is not what was committed")
        due = {c for c, (name, _) in self._texts.items() if c not in self.streams[name].erased}
        stored = {commitment for (commitment,) in self._rows(f"SELECT commitment {_HELD}")}
        self._require(due <= stored, "nothing lost", "a text went with no redaction")

    def _require(self, holds, invariant, problem):
        if not holds:
            self._world.broke(invariant, problem)
