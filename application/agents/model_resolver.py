"""Resolving a name that a caller gives to a model, and checking that the caller may use it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from moothall.application.agents.permissions import require_allowed
from moothall.application.agents.registry import Agents, agent_named
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import DEFAULT, PromptOptions
from moothall.application.ports.providers import Access, Provider, Providers
from moothall.application.ports.store import Snapshot
from moothall.domain.debate.budgets import estimate_tokens
from moothall.domain.debate.seats import Seating, is_human
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Forbidden, InvalidInput
from moothall.domain.events.fields import Model, Price
from moothall.domain.rules.agent_seats import models_so_far
from moothall.domain.rules.prompt_settings import Instructions


def instructions_from(options: PromptOptions | None, caller: Caller) -> Instructions | None:
    if options and options.arguments and not caller.local:
        raise Forbidden("`arguments` go to a local program, so they cannot be set over HTTP.")
    return Instructions(**vars(options)) if options else None


class Models:
    def __init__(self, providers: Providers, agents: Agents) -> None:
        self._providers = providers
        self._agents = agents

    @property
    def default(self) -> str:
        return self._providers.default_model

    @property
    def defaults(self) -> Sequence[str]:
        return self._providers.default_models

    def seating(
        self,
        snapshot: Snapshot,
        caller: Caller,
        workspace: str,
        *,
        dealt: Sequence[str],
        named: Mapping[str, str],
        timeouts: Mapping[str, float],
        fallback: str | None = None,
        fallback_timeout: float | None = None,
        own_timeouts: bool,
    ) -> Seating:
        """Without `own_timeouts`, the caller's timeout applies to registered agents too."""
        if unnamed := sorted(timeouts.keys() - named.keys()):
            raise InvalidInput(f"`timeouts` names '{unnamed[0]}', which `seats` does not.")

        if fallback and is_human(fallback):
            raise InvalidInput("The fallback must be a model or an agent.")

        def holder(name: str, timeout: float | None = None) -> Model | None:
            if is_human(name):
                return None
            model = self._find(snapshot, name, workspace)
            self.require_callable(snapshot, caller, model)
            own = model.timeout if own_timeouts else None
            return model.model_copy(update={"timeout": timeout or own})

        return Seating(
            dealt=[holder(name) for name in dealt],
            named={seat: holder(name, timeouts.get(seat)) for seat, name in named.items()},
            fallback=holder(fallback, fallback_timeout) if fallback else None,
        )

    def require_callable(self, snapshot: Snapshot, caller: Caller, model: Model) -> None:
        require_allowed(model.name, caller)
        self._providers.resolve(model.name, self._access(snapshot, model))

    def provider(self, snapshot: Snapshot, model: Model) -> Provider:
        return self._providers.provider(model.name, self._access(snapshot, model))

    def priced(self, snapshot: Snapshot, debate: Debate, seating: Seating) -> Seating:
        """The same seating, with the debate's prices and the listed one of each model new to it."""
        names = {model.name for model in seating.every_model()}
        if not (new := names and names - models_so_far(debate)):
            return replace(seating, prices=debate.prices)
        context = [document.body.commitment for document in debate.opened.brief.context]
        tokens = estimate_tokens(*snapshot.texts(debate.stream, context).values())
        listed = (self.list_price(name, tokens) for name in new)
        return replace(seating, prices=[*debate.prices, *filter(None, listed)])

    def list_price(self, model: str, prompt_tokens: int) -> Price | None:
        return self._providers.list_price(model, prompt_tokens)

    async def aclose(self) -> None:
        await self._providers.aclose()

    def _find(self, snapshot: Snapshot, name: str, workspace: str) -> Model:
        agent = agent_named(snapshot, name, [workspace])
        if not agent and name.casefold() == DEFAULT:
            name = self.default  # the `models` setting may name an agent
            agent = agent_named(snapshot, name, [workspace])
        if agent:
            return Model(name=agent.model, agent=agent.stream, timeout=agent.timeout)
        return Model(name=self._providers.resolve(name))

    def _access(self, snapshot: Snapshot, model: Model) -> Access | None:
        return self._agents.access(snapshot, model.agent, model.name) if model.agent else None
