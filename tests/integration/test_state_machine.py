"""Any sequence of commands: statuses move only as designed, and read models follow the log."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from moothall.application.messages.commands import CloseDebate, PickSpeaker, ResumeDebate
from moothall.domain.errors import Conflict, InvalidInput, Refused
from moothall.domain.events.fields import Call, Fault, PauseCause
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules import model_replies, runs
from moothall.domain.rules.next_step import due_models
from support.desk import ACTOR, Desk, dump

ENDS = {"decided", "stalemate", "exhausted"}
LEGAL = {
    "active": {"active", "paused", "force_closed", *ENDS},
    "paused": {"paused", "active", "force_closed"},
    "force_closed": {"force_closed"},
} | {end: {end, "force_closed"} for end in ENDS}
AFTER_CLOSING = {"texts.redacted", "debate.force_closed"}

WORDS = (
    st.sampled_from(['{"vote": "support"}', "Oppose.", "A", "I cannot approve this"]) | st.text()
)
SEATS = st.sampled_from(["Wind", "Wall", "Door", "skeptic", "Guest"])
RARELY = st.integers(0, 9).map(lambda n: n == 5)
SHAPES = [
    {"protocol": "fixed"},
    {"protocol": "mediated"},
    {"protocol": "dialectic"},
    {"protocol": "dialectic", "models": ["offline"]},
    {"protocol": "council", "models": ["openai:m"]},
    {"protocol": "council", "models": ["offline"], "options": ["A", "B"]},
    {"protocol": "council", "models": ["openai:m"], "topic": "What now?"},
]


class Debating(RuleBasedStateMachine):
    @initialize(shape=st.sampled_from(SHAPES), max_turns=st.sampled_from([None, None, 4]))
    def open(self, shape, max_turns):
        self.folder = tempfile.TemporaryDirectory()
        self.desk = Desk(Path(self.folder.name), openai_base_url="http://127.0.0.1:9/never-called")
        self.status = self.desk.open(**shape, max_turns=max_turns).status

    def teardown(self):
        if hasattr(self, "desk"):
            live = dump(self.desk.home)
            assert self.desk.verify().ok
            assert self.desk.replay().problem is None
            self.desk.rebuild()
            assert dump(self.desk.home) == live
            self.desk.__exit__()
            self.folder.cleanup()

    def attempt(self, command, *arguments, **fields):
        before = self.desk.log()
        try:
            command(*arguments, **fields)
        except (Refused, InvalidInput, Conflict):
            assert self.desk.log() == before
        added = {event.type for event in self.desk.log().events[len(before.events) :]}
        status = self.desk.show().status
        assert status in LEGAL[self.status]
        assert self.status in ("active", "paused") or added <= AFTER_CLOSING
        assert self.status != "paused" or not added & {"turn.recorded", "ballot.cast"}
        self.status = status

    def as_runner(self, decide):
        self.attempt(self.desk.services.commands.change, self.desk.show().stream, ACTOR, decide)

    @rule(seat=SEATS, in_turn=st.booleans(), words=WORDS, stale=RARELY)
    def say(self, seat, in_turn, words, stale):
        floor = self.desk.show().next
        seat = floor.seats[0] if in_turn and floor and floor.seats else seat
        self.attempt(self.desk.say, seat, words, expected_version=1 if stale else None)

    @rule(seat=SEATS)
    def pick(self, seat):
        self.attempt(self.desk.do, PickSpeaker, seat=seat)

    @rule(words=WORDS, force=RARELY)
    def close(self, words, force):
        self.attempt(self.desk.do, CloseDebate, synthesis=words)
        if force:
            self.attempt(self.desk.force_close, reason=words)

    @rule(target_=st.sampled_from(["turn", "event"]), number=st.integers(0, 12))
    def redact(self, target_, number):
        self.attempt(self.desk.redact, **{target_: number})

    @rule()
    def resume(self):
        self.attempt(self.desk.do, ResumeDebate)

    @rule()
    def interrupt(self):
        self.as_runner(lambda d: runs.pause_run(d, d.debate.run, PauseCause.INTERRUPTED))

    @rule(replies=st.lists(st.none() | WORDS, min_size=6, max_size=20), agree=st.booleans())
    def models_answer(self, replies, agree):
        self.resume()
        for reply in replies:
            self.as_runner(partial(answer, '{"vote": "support"}' if agree else reply))

    @invariant()
    def turns_are_numbered_and_within_the_limit(self):
        debate = self.desk.show()
        assert [turn.index for turn in debate.transcript] == list(range(debate.turn_count))
        assert debate.turn_count <= debate.limits.turns


def answer(reply, draft):
    """Report for the first seat that is due; None is a failed call."""
    debate = draft.debate
    with suppress(StopIteration):
        (step, seat), model = next(iter(due_models(debate).items()))
        prompt = rules_of(debate).prompt(debate, step, seat, draft.read)
        call = Call(run=debate.run, shown=prompt.shown, latency_ms=1)
        attempt = model_replies.Attempt(step, seat, model.name, call, prompt.texts, prompt.digest)
        if reply is None:
            return model_replies.record_failure(draft, attempt, Fault.TIMEOUT, "Late.", final=True)
        return model_replies.record_reply(draft, attempt, Reply(reply))
    raise Refused("No model is due.")


TestDebating = Debating.TestCase
TestDebating.settings = settings(max_examples=40, stateful_step_count=15)
