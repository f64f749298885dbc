"""Rendering each call's prompt again, and holding it against the digest that was recorded."""

from collections import Counter
from collections.abc import Collection, Sequence

from moothall.domain.debate.state import Debate
from moothall.domain.events import Contribution, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.replay.reply_checks import require
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.texts import Bodies


class PromptChecks:
    def __init__(
        self, envelopes: Sequence[Envelope[Event]], bodies: Bodies, gone: Collection[str]
    ) -> None:
        self.proved = self.unproved = 0
        self._bodies, self._gone = bodies, gone
        calls = (e.event.call for e in envelopes if isinstance(e.event, Contribution))
        self._awaited = Counter(call.shown.as_of for call in calls if call)
        self._states: dict[int, Debate] = {}

    def passing(self, debate: Debate) -> None:
        """Keep this state if a later reply's prompt was rendered from it."""
        if self._awaited[debate.version]:
            self._states[debate.version] = debate.copy()

    def check(self, event: Contribution) -> None:
        assert event.call is not None
        shown, then = event.call.shown, self._states[event.call.shown.as_of]
        self._awaited[shown.as_of] -= 1
        if not self._awaited[shown.as_of]:
            del self._states[shown.as_of]
        digest = self._bodies.get(event.call.prompt.commitment) if event.call.prompt else None
        if digest is None:
            self.unproved += 1
            return
        rules = rules_of(then)
        prompt = rules.past_prompt(then, event.step, event.seat, lambda _: self._bodies, shown)
        if prompt.digest == digest:
            self.proved += 1
        else:
            lacking = any(text in self._gone for text in prompt.texts - then.erased)
            require(lacking, f"{event.seat}'s prompt was not the one that the rules render")
            self.unproved += 1
