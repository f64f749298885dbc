"""Resuming a debate: a new run or a retried turn, with the seats and settings for it."""

from moothall.application.agents.model_resolver import Models, instructions_from
from moothall.application.agents.registry import require_allowed
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions
from moothall.application.ports.store import Transaction
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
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
        if command.model:
            named = {command.seat: command.model}
            seating = self._models.seating(
                tx,
                caller,
                draft.debate.workspace,
                dealt=(),
                named=named,
                timeouts={},
                own_timeouts=True,
            )
            runs.reseat(draft, seating)

    def start_run(
        self, tx: Transaction, draft: Draft, command: commands.ResumeDebate, caller: Caller
    ) -> None:
        debate, own_timeouts = draft.debate, command.settings.timeout is None
        seating = self._models.seating(
            tx,
            caller,
            debate.workspace,
            dealt=command.models,
            named=command.seats,
            timeouts=command.timeouts,
            own_timeouts=own_timeouts,
        )
        if not (own_timeouts or seating.dealt):
            timed = {seat: m for seat, m in debate.holders.items() if m and m.timeout}
            untimed = {seat: m.model_copy(update={"timeout": None}) for seat, m in timed.items()}
            seating = Seating(named={**untimed, **seating.named})
        automatic = isinstance(command, ContinueRun)
        limits = debate.settings if automatic else self._configured.raising(debate.settings)
        settings = command.settings.over(limits)
        owners = debate.owners
        runs.start_run(draft, settings, seating, instructions_from(command.prompting, caller))
        require_still_owned(owners, draft.debate)
        for model in filter(None, set(debate.holders.values())):
            if automatic and model.agent:  # one that was removed fails only its own turns
                require_allowed(model.name, caller)
            else:
                self._models.require_callable(tx, caller, model)
        if fallback := debate.opened.fallback:  # it may never be needed, so it need not work yet
            require_allowed(fallback.name, caller)
