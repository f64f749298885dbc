"""The registry of agents: its commands, its listing, and what the runner needs to call one."""

import asyncio
import time
import uuid

from moothall.application import idempotency
from moothall.application.agents.permissions import (
    placed,
    require_admin,
    require_allowed,
    require_url_allowed,
)
from moothall.application.agents.ping import try_a_turn
from moothall.application.agents.profiles import Change, Profiles, free_name, saved_url, with_tokens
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
from moothall.application.unit_of_work import seal_after
from moothall.domain.agent import Agent, fold_agent, name_key
from moothall.domain.errors import Conflict, NotFound, Refused
from moothall.domain.events import Event
from moothall.domain.events.agent import AgentRegistered, AgentRemoved, Profile
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import USUAL_SETTINGS
from moothall.domain.values import OFFLINE

_AgentChange = AddAgent | DuplicateAgent | EditAgent | RemoveAgent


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
        self._profiles = Profiles(providers, vault)
        self._configured = configured

    def access(self, snapshot: Snapshot, stream: str, seated_as: str | None = None) -> Access:
        return self._profiles.access(snapshot, stream, seated_as)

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
            for agent in with_tokens(tx):
                try:
                    self.access(tx, agent.stream)
                except Refused:
                    change = self._profiles.edit(
                        tx, agent, EditAgent(name=agent.name, clear_token=True)
                    )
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
                change = Change(AgentRegistered(profile=profile))
            else:
                free = {"name": free_name(tx, command.name)}
                change = self._profiles.register(tx, stream, command.model_copy(update=free))
            agent = _append(tx, stream, (), change, caller)
            if gone:
                _append(tx, stream, agent.history, Change(AgentRemoved()), caller)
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
            change = self._profiles.register(tx, stream, placed(command, caller))
        else:
            before = self._existing(tx, command.name, caller)
            if command.expected_version not in (None, before.version):
                raise Conflict(
                    f"The agent is at version {before.version}, not {command.expected_version}."
                )
            stream, history = before.stream, before.history
            if isinstance(command, EditAgent):
                require_url_allowed(caller, command.url, saved_url(tx, before))
                change = self._profiles.edit(tx, before, command)
            elif isinstance(command, DuplicateAgent):
                stream, history = str(uuid.uuid4()), ()
                change = self._profiles.duplicate(tx, stream, before, command.new_name)
            else:
                change = Change(AgentRemoved())
        agent = _append(tx, stream, history, change, caller)
        idempotency.remember(tx, command, caller, agent.history[-1:])
        log.info("command", command=type(command).__name__, agent=stream)
        return agent


def _append(
    tx: Transaction,
    stream: str,
    history: tuple[Envelope[Event], ...],
    change: Change,
    caller: Caller,
) -> Agent:
    envelope = seal_after(history, change.event, stream, caller.actor)
    agent = fold_agent([*history, envelope])
    if not agent.removed:
        require_allowed(agent.model, caller)
    tx.append_to_agent(envelope, change.texts, change.sealed)
    tx.project_agent(agent_row(agent))
    return agent
