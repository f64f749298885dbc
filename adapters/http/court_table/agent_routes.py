"""`/api/agents`."""

import asyncio

from moothall.adapters.formats.court_table.vocabulary import model_of, registered_name
from moothall.adapters.http.court_table.mapping import agent_of
from moothall.adapters.http.court_table.routing import Id, resource
from moothall.adapters.http.court_table.schemas import MAX_TIMEOUT, Agent, AgentForm, Done
from moothall.adapters.http.routing import TheClient, TheSender, needs
from moothall.application.app import Client
from moothall.application.messages import agents as messages
from moothall.application.messages.court_table import (
    GetNumber,
    GetNumberedAgent,
    ListNumberedAgents,
    NumberedAgent,
)
from moothall.application.messages.fields import parse
from moothall.domain.errors import InvalidInput, Refused

router = resource("agents")


@router.get("", **needs(messages.ListAgents))
def list_agents(client: TheClient) -> list[Agent]:
    return [agent_of(agent.number, agent) for agent in client.query(ListNumberedAgents())]


@router.post("", status_code=201, **needs(messages.AddAgent))
async def create_agent(form: AgentForm, client: TheSender) -> Agent:
    command = parse(
        messages.AddAgent,
        name=registered_name(form.name),
        model=model_of(form.provider_type, form.provider_url, form.model_name),
        url=_url(form),
        url_as_given=True,
        token=form.api_token,
        timeout=_timeout(form),
    )
    return await _numbered(client, await client.execute(command))


@router.get("/{id}", **needs(messages.ListAgents))
async def get_agent(number: Id, client: TheClient) -> Agent:
    return agent_of(number, await _agent(client, number))


@router.put("/{id}", **needs(messages.EditAgent))
async def update_agent(number: Id, form: AgentForm, client: TheSender) -> Agent:
    """What comes back as it was fetched stays as it is, even if this API could not have set it."""
    agent = await _agent(client, number)
    shown = agent_of(number, agent)
    same_model = (form.provider_type, form.model_name) == (shown.provider_type, shown.model_name)
    model = model_of(form.provider_type, form.provider_url, form.model_name)
    command = parse(
        messages.EditAgent,
        name=agent.stream,
        new_name=None if form.name == shown.name else registered_name(form.name),
        model=None if same_model else model,
        url=None if form.provider_url == shown.provider_url == "" else _url(form),
        url_as_given=True,
        token=form.api_token,
        clear_token=form.clear_token,
        timeout=None if form.timeout_seconds == shown.timeout_seconds else _timeout(form),
    )
    return agent_of(number, await client.execute(command))


@router.delete("/{id}", status_code=204, **needs(messages.RemoveAgent))
async def delete_agent(number: Id, client: TheSender) -> None:
    await client.execute(messages.RemoveAgent(name=(await _agent(client, number)).stream))


@router.post("/{id}/ping", **needs(messages.PingAgent))
async def ping_agent(number: Id, client: TheSender) -> Done:
    agent = await _agent(client, number)
    ping = await client.execute(messages.PingAgent(name=agent.stream))
    if not ping.ok:
        raise Refused(f"The agent could not take a turn: {ping.cause}")
    return Done(status="ok")


@router.post("/{id}/duplicate", status_code=201, **needs(messages.DuplicateAgent))
async def duplicate_agent(number: Id, client: TheSender) -> Agent:
    command = messages.DuplicateAgent(name=(await _agent(client, number)).stream)
    return await _numbered(client, await client.execute(command))


async def _agent(client: Client, number: int) -> NumberedAgent:
    return await asyncio.to_thread(client.query, GetNumberedAgent(number=number))


async def _numbered(client: Client, agent: messages.AgentView) -> Agent:
    return agent_of(await asyncio.to_thread(client.query, GetNumber(stream=agent.stream)), agent)


def _url(form: AgentForm) -> str:
    if not form.provider_url:
        raise InvalidInput("`provider_url` is required.")
    return form.provider_url


def _timeout(form: AgentForm) -> float:
    if not (1 <= form.timeout_seconds <= MAX_TIMEOUT and form.timeout_seconds % 1 == 0):
        raise InvalidInput(f"`timeout_seconds` must be a whole number from 1 to {MAX_TIMEOUT}.")
    return form.timeout_seconds
