"""A debate in memory, moved on by the domain's rules alone: no store, clock or model."""

import json
from itertools import count

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
from moothall.domain.events.fields import Actor, Call, CallSettings, Fault, Limits, Model
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.protocols.catalogue import built_in
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules import manual_turns, model_replies, runs
from moothall.domain.rules.next_step import next_step
from moothall.domain.rules.open_debate import Question, open_debate
from moothall.domain.texts import SALT_BYTES

MODEL = Model(name="openai:m")
MEMBERS = ("strategist", "skeptic", "risk_analyst", "execution_planner", "cost_roi")


class Story:
    def __init__(self, protocol, topic="Should we add a cache?", *, models=1, rounds=None, **more):
        """`more` are fields of `Limits` or of `Question`. With no models, people hold the seats."""
        limits = {name: more.pop(name) for name in Limits.model_fields if name in more}
        salts, protocol = count(), built_in(protocol, models=models)
        self.draft = Draft(
            "stream",
            None,
            at="2030-01-01T00:00:00.000000Z",
            actor=Actor(kind="person", name="tester", via="test"),
            new_salt=lambda: next(salts).to_bytes(SALT_BYTES),
            read_stored=lambda _: {},
        )
        open_debate(
            self.draft,
            debate_id="d",
            question=Question(topic, **more),
            protocol=protocol.model_copy(update={"rounds": rounds or protocol.rounds}),
            seating=Seating([MODEL] * models),
            limits=Limits(**limits),
            prices=(),
            settings=CallSettings(),
            strict_cognition=False,
            marks=(),
            seed="00",
        )
        if models:
            self.resume()

    @property
    def debate(self):
        return self.draft.debate

    @property
    def due(self):
        """The phase, and the seats that have yet to answer in it."""
        now = next_step(self.debate)
        return now.step.phase, now.seats

    def resume(self):
        runs.start_run(self.draft, self.debate.settings, Seating())

    def prompt(self, seat, room=None):
        debate = self.debate
        return rules_of(debate).prompt(debate, debate.floor.step, seat, self._read, room)

    def say(self, seat, words="Some words."):
        manual_turns.submit_turn(self.draft, seat, words)

    def reply(self, seat, words=None):
        reply = Reply(words or f"Words of {seat[::-1]}.")
        model_replies.record_reply(self.draft, self._attempt(seat), reply)

    def fail(self, *seats):
        for seat in seats:
            model_replies.record_failure(self.draft, self._attempt(seat), Fault.AUTH, "No.", True)

    def vote(self, *choices):
        """Those who are due, in order. None fails."""
        for seat, choice in zip(self.due[1], choices, strict=True):
            ballot = json.dumps({"summary": "A view.", "reasons": ["A reason."], "vote": choice})
            self.reply(seat, ballot) if choice else self.fail(seat)

    def talk_until(self, phase):
        while self.due[0] != phase:
            self.reply(self.due[1][0])

    def _read(self, refs):
        bodies = self.draft.read(refs)
        return {name: body for name, body in bodies.items() if name not in self.debate.erased}

    def _attempt(self, seat):
        prompt = self.prompt(seat)
        call = Call(run=self.debate.run, shown=prompt.shown, latency_ms=1)
        step = self.debate.floor.step
        return model_replies.Attempt(step, seat, MODEL.name, call, prompt.texts, prompt.digest)
