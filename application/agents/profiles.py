"""Describing an agent: its checked name, model and URL, and its sealed token."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from moothall.application.agents.permissions import confined_to
from moothall.application.messages.agents import AddAgent, EditAgent
from moothall.application.ports.providers import Access, Providers
from moothall.application.ports.store import Snapshot
from moothall.application.ports.vault import Vault
from moothall.application.read_models.agents import agent_row, agent_view
from moothall.application.unit_of_work import new_text
from moothall.domain.agent import Agent, name_key, origin_of, require_usable, same_origin
from moothall.domain.errors import AlreadyExists, Damaged, InvalidInput, NotFound, Refused
from moothall.domain.events import Event
from moothall.domain.events.agent import AgentChanged, AgentRegistered, Profile
from moothall.domain.events.envelope import digest
from moothall.domain.texts import Text, TextRef
from moothall.domain.values import MAX_NAME_CHARS


@dataclass(frozen=True)
class Change:
    event: Event
    texts: tuple[Text, ...] = ()
    sealed: bytes | None = None
    """The ciphertext that the agent has afterwards."""


class Profiles:
    def __init__(self, providers: Providers, vault: Vault) -> None:
        self._providers = providers
        self._vault = vault

    def access(self, snapshot: Snapshot, stream: str, seated_as: str | None = None) -> Access:
        """The agent's URL and token as they are now, and only for its present model."""
        agent = snapshot.load_agent(stream)
        if agent is None or agent.removed:
            who = f"The agent '{agent.name}'" if agent else "The agent"
            raise NotFound(f"{who} has been removed; give its seat another agent or a model.")
        if seated_as not in (None, agent.model):
            raise Refused(f"The agent '{agent.name}' no longer stands for {seated_as}.")
        url = saved_url(snapshot, agent)
        if agent.profile.sealed is None:
            return Access(url)
        sealed = snapshot.sealed_token(stream)
        if not isinstance(sealed, bytes) or digest(sealed) != agent.profile.sealed:
            raise Damaged(f"The token of the agent '{agent.name}' is damaged; give it again.")
        return Access(url, self._vault.unseal(sealed, _binding(stream, url)))

    def register(self, tx: Snapshot, stream: str, command: AddAgent) -> Change:
        _require_free(tx, command.name, stream)
        token = command.token.get_secret_value() if command.token else None
        model, url = self._endpoint(command.model, command.url, token, command.url_as_given)
        profile = Profile(
            name=command.name,
            model=model,
            timeout=command.timeout,
            workspace=confined_to(command.workspace),
        )
        return self._described(tx, AgentRegistered, stream, profile, Access(url, token))

    def duplicate(self, tx: Snapshot, stream: str, agent: Agent, name: str | None) -> Change:
        name = name or free_name(tx, agent.name, " - Copy")
        _require_free(tx, name, stream)
        profile = Profile(
            name=name, model=agent.model, timeout=agent.timeout, workspace=agent.profile.workspace
        )
        return self._described(tx, AgentRegistered, stream, profile, self.access(tx, agent.stream))

    def edit(self, tx: Snapshot, agent: Agent, command: EditAgent) -> Change:
        name, model = command.new_name or agent.name, command.model or agent.model
        _require_free(tx, name, agent.stream)
        old_url = saved_url(tx, agent)
        url = command.url or (None if command.clear_url else old_url)
        reached_at = self._providers.base_url(model, url)
        if reached_at is None:  # the old URL means nothing to a model that is not reached by one
            url = command.url
        token = command.token.get_secret_value() if command.token else None
        if not (token or command.clear_token) and same_origin(reached_at, old_url):
            token = self.access(tx, agent.stream).token
        model, url = self._endpoint(model, url, token, command.url_as_given)
        timeout = command.timeout or (None if command.clear_timeout else agent.timeout)
        workspace = confined_to(command.workspace or agent.profile.workspace)
        profile = Profile(name=name, model=model, timeout=timeout, workspace=workspace)
        return self._described(tx, AgentChanged, agent.stream, profile, Access(url, token))

    def _endpoint(
        self, model: str, url: str | None, token: str | None, as_given: bool
    ) -> tuple[str, str | None]:
        """Resolve model and URL. A token pins the URL, so new settings cannot redirect it."""
        model = self._providers.resolve(model, Access(url, token))
        if not (url or token):
            return model, None
        if tidied := self._providers.base_url(model, url):
            return model, url.strip() if as_given and url and "://" in url else tidied
        raise InvalidInput(f"'{model}' is not reached over HTTP, so it takes no URL or token.")

    def _require_the_key(self, snapshot: Snapshot, sealing_for: str) -> None:
        """A token under a new key would be lost in turn when the old key is restored."""
        others = [each for each in with_tokens(snapshot) if each.stream != sealing_for]
        for agent in others:
            with suppress(Refused):
                self.access(snapshot, agent.stream)
                return
        if others:
            raise Refused(
                f"The key file that the tokens of {', '.join(a.name for a in others)} were saved "
                "with is missing or replaced. Restore it, or run `moothall agents forget-tokens` "
                "and then give each again."
            )

    def _described(
        self,
        snapshot: Snapshot,
        kind: type[AgentRegistered | AgentChanged],
        stream: str,
        profile: Profile,
        access: Access,
    ) -> Change:
        if access.url is None:
            return Change(kind(profile=profile))
        if access.token:
            self._require_the_key(snapshot, stream)
        text = new_text(access.url)
        binding = _binding(stream, access.url)
        sealed = self._vault.seal(access.token, binding) if access.token else None
        kept = {"url": TextRef(commitment=text.commitment), "sealed": sealed and digest(sealed)}
        return Change(kind(profile=profile.model_copy(update=kept)), (text,), sealed)


def with_tokens(snapshot: Snapshot) -> list[Agent]:
    sealed = (row.stream for row in snapshot.agents() if snapshot.sealed_token(row.stream))
    return list(filter(None, map(snapshot.load_agent, sealed)))


def free_name(snapshot: Snapshot, stem: str, suffix: str = "") -> str:
    endings = (suffix if number == 1 else f"{suffix} {number}" for number in count(1))
    names = (stem[: MAX_NAME_CHARS - len(ending)] + ending for ending in endings)
    return next(name for name in names if not snapshot.find_agent(name_key(name)))


def _require_free(snapshot: Snapshot, name: str, stream: str) -> None:
    require_usable(name)
    if snapshot.find_agent(name_key(name)) not in (None, stream):
        raise AlreadyExists(f"An agent named '{name}' already exists.")


def saved_url(snapshot: Snapshot, agent: Agent) -> str | None:
    return agent_view(snapshot, agent_row(agent)).url


def _binding(stream: str, url: str | None) -> str:
    """The associated data that keeps a token from decrypting for another agent or origin."""
    return f"{stream}\n{origin_of(url)}"
