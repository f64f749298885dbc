"""The registry of agents: its commands, its listing, and what the runner needs to call one."""

import asyncio
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from moothall.application import idempotency
from moothall.application.agents.permissions import (
    confined_to,
    placed,
    require_admin,
    require_allowed,
    require_url_allowed,
)
from moothall.application.agents.ping import try_a_turn
from moothall.application.logging import log
from moothall.application.messages.agents import (
    AddAgent,
    AdoptAgent,
    AgentList,
    AgentReceipt,
    DuplicateAgent,
    EditAgent,
    ForgetTokens,
    ListAgents,
    Ping,
    PingAgent,
    RemoveAgent,
)
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions
from moothall.application.ports.providers import Access, Providers
from moothall.application.ports.rows import Within
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.ports.vault import Vault
from moothall.application.read_models.agents import agent_row, agent_view
from moothall.application.read_models.directory import is_within
from moothall.application.unit_of_work import new_text, seal_after
from moothall.domain.agent import (
    Agent,
    fold_agent,
    name_key,
    origin_of,
    require_usable,
    same_origin,
)
from moothall.domain.errors import AlreadyExists, Conflict, Damaged, InvalidInput, NotFound, Refused
from moothall.domain.events import Event
from moothall.domain.events.agent import AgentChanged, AgentRegistered, AgentRemoved, Profile
from moothall.domain.events.envelope import Envelope, digest
from moothall.domain.events.fields import USUAL_SETTINGS
from moothall.domain.texts import Text, TextRef
from moothall.domain.values import MAX_NAME_CHARS, OFFLINE

_AgentChange = AddAgent | DuplicateAgent | EditAgent | RemoveAgent


@dataclass(frozen=True)
class _Change:
    event: Event
    texts: tuple[Text, ...] = ()
    sealed: bytes | None = None
    """The ciphertext that the agent has afterwards."""


def agent_named(snapshot: Snapshot, name: str, within: Within) -> Agent | None:
    stream = snapshot.find_agent(name_key(name))
    agent = snapshot.load_agent(stream) if stream else None
    return agent if agent and is_within(agent.profile.workspace, within) else None


class Agents:
    def __init__(
        self, store: Store, providers: Providers, vault: Vault, configured: CallOptions
    ) -> None:
        self._store = store
        self._providers = providers
        self._vault = vault
        self._configured = configured

    def access(self, snapshot: Snapshot, stream: str, seated_as: str | None = None) -> Access:
        """The agent's URL and token as they are now, and only for its present model."""
        agent = snapshot.load_agent(stream)
        if agent is None or agent.removed:
            who = f"The agent '{agent.name}'" if agent else "The agent"
            raise NotFound(f"{who} has been removed; give its seat another agent or a model.")
        if seated_as not in (None, agent.model):
            raise Refused(f"The agent '{agent.name}' no longer stands for {seated_as}.")
        url = _url(snapshot, agent)
        if agent.profile.sealed is None:
            return Access(url)
        sealed = snapshot.sealed_token(stream)
        if not isinstance(sealed, bytes) or digest(sealed) != agent.profile.sealed:
            raise Damaged(f"The token of the agent '{agent.name}' is damaged; give it again.")
        return Access(url, self._vault.unseal(sealed, _binding(stream, url)))

    def list(self, _: ListAgents, within: Within = None) -> AgentList:
        with self._store.reading() as snapshot:
            views = [agent_view(snapshot, row) for row in snapshot.agents()]
        return AgentList(agents=[view for view in views if is_within(view.workspace, within)])

    def execute(self, command: _AgentChange, caller: Caller) -> AgentReceipt:
        with self._store.writing() as tx:
            if request := idempotency.earlier(tx, command, caller):
                current = tx.load_agent(request.stream)
                agent = fold_agent(current.history[: request.last_seq] if current else ())
                require_admin(caller, agent.profile.workspace)
            else:
                agent = self._carry_out(tx, command, caller)
            view = agent_view(tx, agent_row(agent))
        had_token = agent.version > 1 and bool(fold_agent(agent.history[:-1]).profile.sealed)
        if had_token:  # its ciphertext was replaced or deleted
            self._store.scrub()
        wanted = had_token and isinstance(command, EditAgent) and not command.clear_token
        dropped = wanted and agent.profile.sealed is None
        return AgentReceipt(**dict(view), removed=agent.removed, token_dropped=dropped)

    def forget_tokens(self, _: ForgetTokens, caller: Caller) -> AgentList:
        """Only those that the key file no longer opens. Answers with the agents that lost one."""
        views = []
        with self._store.writing() as tx:
            for agent in _with_tokens(tx):
                try:
                    self.access(tx, agent.stream)
                except Refused:
                    change = self._edit(tx, agent, EditAgent(name=agent.name, clear_token=True))
                    changed = _append(tx, agent.stream, agent.history, change, caller)
                    views.append(agent_view(tx, agent_row(changed)))
        self._store.scrub()
        return AgentList(agents=views)

    def adopt(self, adoption: AdoptAgent, caller: Caller) -> bool:
        stream, command, gone = adoption.stream, adoption.agent, adoption.gone
        with self._store.writing() as tx:
            if tx.head(stream):
                return False
            if gone:
                profile = Profile(name=command.name, model=command.model)
                change = _Change(AgentRegistered(profile=profile))
            else:
                free = {"name": _free_name(tx, command.name)}
                change = self._register(tx, stream, command.model_copy(update=free))
            agent = _append(tx, stream, (), change, caller)
            if gone:
                _append(tx, stream, agent.history, _Change(AgentRemoved()), caller)
        return True

    async def ping(self, query: PingAgent, caller: Caller) -> Ping:
        """A model that cannot take a turn is an answer, not an error."""
        agent, access = await asyncio.to_thread(self._look_up, query.name, caller)
        model = self._providers.resolve(agent.model if agent else query.name, access)
        require_allowed(model, caller)
        own = CallOptions(timeout=agent.timeout if agent else None)
        provider, started = self._providers.provider(model, access), time.perf_counter()
        failure = await try_a_turn(provider, own.over(self._configured.over(USUAL_SETTINGS)))
        return Ping(
            ok=failure is None,
            agent=agent.name if agent else None,
            model=model,
            latency_ms=round((time.perf_counter() - started) * 1000),
            fault=failure.fault if failure else None,
            cause=str(failure) if failure else None,
        )

    def _look_up(self, name: str, caller: Caller) -> tuple[Agent | None, Access | None]:
        if ":" in name or name_key(name) == OFFLINE:
            require_admin(caller, None)
            return None, None
        with self._store.reading() as snapshot:
            agent = self._existing(snapshot, name, caller)
            return agent, self.access(snapshot, agent.stream)

    def _existing(self, snapshot: Snapshot, name: str, caller: Caller) -> Agent:
        """One that the caller may manage."""
        if agent := agent_named(snapshot, name, caller.within()):
            require_admin(caller, agent.profile.workspace)
            return agent
        raise NotFound(f"There is no agent named '{name}'.")

    def _carry_out(self, tx: Transaction, command: _AgentChange, caller: Caller) -> Agent:
        history: tuple[Envelope[Event], ...] = ()
        if isinstance(command, AddAgent):
            stream = str(uuid.uuid4())
            change = self._register(tx, stream, placed(command, caller))
        else:
            before = self._existing(tx, command.name, caller)
            if command.expected_version not in (None, before.version):
                raise Conflict(
                    f"The agent is at version {before.version}, not {command.expected_version}."
                )
            stream, history = before.stream, before.history
            if isinstance(command, EditAgent):
                require_url_allowed(caller, command.url, _url(tx, before))
                change = self._edit(tx, before, command)
            elif isinstance(command, DuplicateAgent):
                stream, history = str(uuid.uuid4()), ()
                change = self._duplicate(tx, stream, before, command.new_name)
            else:
                change = _Change(AgentRemoved())
        agent = _append(tx, stream, history, change, caller)
        idempotency.remember(tx, command, caller, agent.history[-1:])
        log.info("command", command=type(command).__name__, agent=stream)
        return agent

    def _register(self, tx: Transaction, stream: str, command: AddAgent) -> _Change:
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

    def _duplicate(self, tx: Transaction, stream: str, agent: Agent, name: str | None) -> _Change:
        name = name or _free_name(tx, agent.name, " - Copy")
        _require_free(tx, name, stream)
        profile = Profile(
            name=name, model=agent.model, timeout=agent.timeout, workspace=agent.profile.workspace
        )
        return self._described(tx, AgentRegistered, stream, profile, self.access(tx, agent.stream))

    def _edit(self, tx: Transaction, agent: Agent, command: EditAgent) -> _Change:
        name, model = command.new_name or agent.name, command.model or agent.model
        _require_free(tx, name, agent.stream)
        old_url = _url(tx, agent)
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
        others = [each for each in _with_tokens(snapshot) if each.stream != sealing_for]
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
    ) -> _Change:
        if access.url is None:
            return _Change(kind(profile=profile))
        if access.token:
            self._require_the_key(snapshot, stream)
        text = new_text(access.url)
        binding = _binding(stream, access.url)
        sealed = self._vault.seal(access.token, binding) if access.token else None
        kept = {"url": TextRef(commitment=text.commitment), "sealed": sealed and digest(sealed)}
        return _Change(kind(profile=profile.model_copy(update=kept)), (text,), sealed)


def _append(
    tx: Transaction,
    stream: str,
    history: tuple[Envelope[Event], ...],
    change: _Change,
    caller: Caller,
) -> Agent:
    envelope = seal_after(history, change.event, stream, caller.actor)
    agent = fold_agent([*history, envelope])
    if not agent.removed:
        require_allowed(agent.model, caller)
    tx.append_to_agent(envelope, change.texts, change.sealed)
    tx.project_agent(agent_row(agent))
    return agent


def _with_tokens(snapshot: Snapshot) -> list[Agent]:
    sealed = (row.stream for row in snapshot.agents() if snapshot.sealed_token(row.stream))
    return list(filter(None, map(snapshot.load_agent, sealed)))


def _free_name(snapshot: Snapshot, stem: str, suffix: str = "") -> str:
    endings = (suffix if number == 1 else f"{suffix} {number}" for number in count(1))
    names = (stem[: MAX_NAME_CHARS - len(ending)] + ending for ending in endings)
    return next(name for name in names if not snapshot.find_agent(name_key(name)))


def _require_free(snapshot: Snapshot, name: str, stream: str) -> None:
    require_usable(name)
    if snapshot.find_agent(name_key(name)) not in (None, stream):
        raise AlreadyExists(f"An agent named '{name}' already exists.")


def _url(snapshot: Snapshot, agent: Agent) -> str | None:
    return agent_view(snapshot, agent_row(agent)).url


def _binding(stream: str, url: str | None) -> str:
    """The associated data that keeps a token from decrypting for another agent or origin."""
    return f"{stream}\n{origin_of(url)}"
