"""The agents that hold a debate's seats, as they are now.

A call takes its URL and token from the agent, and its model from the seat. Both are read from one
snapshot, and no call is made unless the seat names the agent's present model.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from moothall.application.agents.model_resolver import Models
from moothall.application.agents.permissions import require_allowed
from moothall.application.messages.agents import EmptySeats
from moothall.application.messages.caller import Caller
from moothall.application.ports.providers import Provider, ProviderFailure
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.directory import is_within
from moothall.domain.agent import Agent
from moothall.domain.debate.budgets import require_prices
from moothall.domain.debate.seats import Seating
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Forbidden, InvalidInput, NotFound, Refused
from moothall.domain.events.fields import Fault, Model
from moothall.domain.rules.agent_seats import present_timeout

_NOT_CALLABLE = (Forbidden, InvalidInput, NotFound, Refused)


class _Unusable:
    endpoint = ""
    window = None

    def __init__(self, cause: str) -> None:
        self._cause = cause

    async def complete(self, *_: Any, **__: Any) -> NoReturn:
        raise ProviderFailure(Fault.UNREACHABLE, self._cause)

    async def aclose(self) -> None:
        pass


@dataclass(frozen=True)
class SeatedAgents:
    models: Models
    snapshot: Snapshot
    debate: Debate
    caller: Caller

    def changed(self, seats: Iterable[str], *, timeouts: bool = False) -> dict[str, Model]:
        """The new holder of each of these seats whose agent has changed, and can be followed."""
        holders = {}
        for seat in seats:
            held = self.debate.holders[seat]
            if not (held and (agent := self._agent(held))) or agent.removed:
                continue
            timeout = present_timeout(self.debate, seat, agent) if timeouts else held.timeout
            present = Model(name=agent.model, agent=agent.stream, timeout=timeout)
            if present != held:
                with suppress(*_NOT_CALLABLE):  # its turn fails, and says why
                    self._require_followable(held)
                    holders[seat] = present
        return holders

    def provider(self, model: Model) -> Provider:
        """A model that can no longer be called fails its seat's turn, not the whole run."""
        try:
            self._require_followable(model)
            return self.models.provider(self.snapshot, model)
        except _NOT_CALLABLE as error:
            return _Unusable(str(error))

    def require_callable(self) -> None:
        """Raises unless every model that holds a seat could be called now."""
        held = {seat: model for seat, model in self.debate.holders.items() if model}
        agents = {seat: self._agent(model) for seat, model in held.items()}
        if gone := {seat: agent.name for seat, agent in agents.items() if agent and agent.removed}:
            raise EmptySeats(gone)
        for model in set(held.values()):
            self._require_followable(model)
            self.models.require_callable(self.snapshot, self.caller, model)

    def _agent(self, model: Model) -> Agent | None:
        return self.snapshot.load_agent(model.agent) if model.agent else None

    def _require_followable(self, held: Model) -> None:
        """An agent that has changed must pass the checks that seating it afresh would."""
        agent, debate = self._agent(held), self.debate
        if not agent or agent.removed:
            return
        if not is_within(agent.profile.workspace, [debate.workspace]):
            raise Refused(
                f"The agent that was seated as {held.name} has moved to another workspace; "
                "give its seat another agent or a model."
            )
        if agent.model == held.name:
            return
        require_allowed(agent.model, self.caller)
        present = Model(name=agent.model)
        prices = self.models.priced(self.snapshot, debate, Seating([present])).prices
        seated = [present, *filter(None, debate.holders.values())]
        try:
            require_prices(debate.opened.limits, seated, prices)
        except InvalidInput as error:
            why = f"The agent '{agent.name}' now stands for {agent.model}. {error}"
            raise Refused(why) from None
