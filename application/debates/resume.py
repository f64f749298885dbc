"""Resuming a debate: a new run or a retried turn, with the seats and settings for it."""

from moothall.application.agents.model_resolver import Models, instructions_from
from moothall.application.agents.permissions import require_allowed
from moothall.application.agents.seated import SeatedAgents
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions
from moothall.application.ports.store import Transaction
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
from moothall.domain.debate.state import Debate
from moothall.domain.rules import runs
from moothall.domain.rules.seat_owners import require_still_owned


class ContinueRun(commands.ResumeDebate):
    """The runner's own command, after another command or a restart. It changes no setting."""


class Resumer:
    def __init__(self, models: Models, configured: CallOptions) -> None:
        self._models = models
        self._configured = configured

    def retry(
        self, tx: Transaction, draft: Draft, command: commands.RetryTurn, caller: Caller
    ) -> None:
        runs.request_retry(draft, command.seat)
        debate = draft.debate
        if command.model:
            named = {command.seat: command.model}
            seating = self._models.seating(
                tx, caller, debate.workspace, dealt=(), named=named, timeouts={}, own_timeouts=True
            )
        else:
            seats = (seat for _, seat in debate.retries)
            agents = SeatedAgents(self._models, tx, debate, caller)
            seating = Seating(named=agents.changed(seats, timeouts=True))
        if seating.named:
            owners = debate.owners
            runs.reseat(draft, self._models.priced(tx, debate, seating))
            require_still_owned(owners, draft.debate)

    def start_run(
        self, tx: Transaction, draft: Draft, command: commands.ResumeDebate, caller: Caller
    ) -> None:
        debate, automatic = draft.debate, isinstance(command, ContinueRun)
        seating = Seating() if automatic else self._seating(tx, debate, command, caller)
        limits = debate.settings if automatic else self._configured.raising(debate.settings)
        settings = command.settings.over(limits)
        owners = debate.owners
        runs.start_run(draft, settings, seating, instructions_from(command.prompting, caller))
        require_still_owned(owners, draft.debate)
        if automatic:
            self._require_continuable(tx, draft.debate, caller)
        else:
            SeatedAgents(self._models, tx, draft.debate, caller).require_callable()
        if fallback := debate.opened.fallback:  # it may never be needed, so it need not work yet
            require_allowed(fallback.name, caller)

    def _seating(
        self, tx: Transaction, debate: Debate, command: commands.ResumeDebate, caller: Caller
    ) -> Seating:
        """The holders that the command names, and in the other seats each agent as it is now."""
        own_timeouts = command.settings.timeout is None
        seating = self._models.seating(
            tx,
            caller,
            debate.workspace,
            dealt=command.models,
            named=command.seats,
            timeouts=command.timeouts,
            own_timeouts=own_timeouts,
        )
        if not seating.dealt:
            agents = SeatedAgents(self._models, tx, debate, caller)
            kept = agents.changed(debate.holders, timeouts=own_timeouts)
            if not own_timeouts:
                held = (debate.holders | kept).items()
                kept = {seat: m.model_copy(update={"timeout": None}) for seat, m in held if m}
            seating = Seating(named={**kept, **seating.named})
        return self._models.priced(tx, debate, seating)

    def _require_continuable(self, tx: Transaction, debate: Debate, caller: Caller) -> None:
        for model in filter(None, set(debate.holders.values())):
            if model.agent:  # the run follows one that was changed, and fails only a removed one
                require_allowed(model.name, caller)
            else:
                self._models.require_callable(tx, caller, model)
