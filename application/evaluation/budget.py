"""One budget over all the debates of an evaluation."""

import time

from moothall.application.evaluation.plan import Plan
from moothall.application.messages.evaluation import Evaluate, Stop
from moothall.application.messages.run import Watcher
from moothall.domain.debate.budgets import charge_for
from moothall.domain.events import Contribution, Event
from moothall.domain.events.envelope import Envelope

MOST_SILENT_DEBATES = 10


class Budget(Watcher):
    """Tokens and cost count from the evaluation's first run, and time from this one."""

    def __init__(self, command: Evaluate, plan: Plan) -> None:
        self._command, self._prices = command, plan.prices
        self._tokens, self._cost, self._began = plan.tokens, plan.cost, time.monotonic()
        self.silent = 0
        """Debates in a row in which no model has ever replied, as with a wrong key."""
        self.stopped: Stop | None = None

    def recorded(self, envelope: Envelope[Event]) -> None:
        if isinstance(envelope.event, Contribution):
            tokens, cost = charge_for(envelope.event, self._prices)
            self._tokens, self._cost = self._tokens + tokens, self._cost + cost

    def allows_calls(self) -> bool:
        self.stopped = self.stopped or self._reason_to_stop()
        return self.stopped is None

    def _reason_to_stop(self) -> Stop | None:
        if self._command.interrupted():
            return "interrupted"
        limits = self._command.assignment
        used: dict[Stop, tuple[float, float | None]] = {
            "tokens": (self._tokens, limits.max_tokens),
            "cost": (self._cost, limits.max_cost),
            "seconds": (time.monotonic() - self._began, limits.max_seconds),
            "no_replies": (self.silent, MOST_SILENT_DEBATES),
        }
        return next((name for name, (n, most) in used.items() if most and n >= most), None)
