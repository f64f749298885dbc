"""`/api/agents`."""

import asyncio

from moothall.adapters.formats.court_table.vocabulary import model_of, registered_name
from moothall.adapters.http.court_table.mapping import agent_of
from moothall.adapters.http.court_table.routing import Id, resource
from moothall.adapters.http.court_table.schemas import MAX_TIMEOUT, Agent, AgentForm, Done
from moothall.adapters.http.routing import TheCaller, TheHall, needs
from moothall.application.messages import agents as messages
from moothall.application.messages.fields import parse
from moothall.application.services import Services
from moothall.domain.errors import InvalidInput, Refused

router = resource("agents")


@router.get("", **needs(messages.ListAgents))
def list_agents(hall: TheHall) -> list[Agent]:
    return [agent_of(agent.number, agent) for agent in hall.court_table.agents()]


@router.post("", status_code=201, **needs(messages.AddAgent))
def create_agent(form: AgentForm, hall: TheHall, caller: TheCaller) -> Agent:
    command = parse(
        messages.AddAgent,
        name=registered_name(form.name),
        model=model_of(form.provider_type, form.provider_url, form.model_name),
        url=_url(form),
        url_as_given=True,
        token=form.api_token,
        timeout=_timeout(form),
    )
    return _numbered(hall, hall.agents.execute(command, caller))


@router.get("/{id}", **needs(messages.ListAgents))
def get_agent(number: Id, hall: TheHall) -> Agent:
    return agent_of(number, hall.court_table.agent(number))


@router.put("/{id}", **needs(messages.EditAgent))
def update_agent(number: Id, form: AgentForm, hall: TheHall, caller: TheCaller) -> Agent:
    """What comes back as it was fetched stays as it is, even if this API could not have set it."""
    agent = hall.court_table.agent(number)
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
    return agent_of(number, hall.agents.execute(command, caller))


@router.delete("/{id}", status_code=204, **needs(messages.RemoveAgent))
def delete_agent(number: Id, hall: TheHall, caller: TheCaller) -> None:
    hall.agents.execute(messages.RemoveAgent(name=hall.court_table.agent(number).stream), caller)


@router.post("/{id}/ping", **needs(messages.PingAgent))
async def ping_agent(number: Id, hall: TheHall, caller: TheCaller) -> Done:
    agent = await asyncio.to_thread(hall.court_table.agent, number)
    ping = await hall.agents.ping(messages.PingAgent(name=agent.stream), caller)
    if not ping.ok:
        raise Refused(f"The agent could not take a turn: {ping.cause}")
    return Done(status="ok")


@router.post("/{id}/duplicate", status_code=201, **needs(messages.DuplicateAgent))
def duplicate_agent(number: Id, hall: TheHall, caller: TheCaller) -> Agent:
    command = messages.DuplicateAgent(name=hall.court_table.agent(number).stream)
    return _numbered(hall, hall.agents.execute(command, caller))


def _numbered(hall: Services, agent: messages.AgentView) -> Agent:
    return agent_of(hall.court_table.number_of(agent.stream), agent)


def _url(form: AgentForm) -> str:
    if not form.provider_url:
        raise InvalidInput("`provider_url` is required.")
    return form.provider_url


def _timeout(form: AgentForm) -> float:
    if not (1 <= form.timeout_seconds <= MAX_TIMEOUT and form.timeout_seconds % 1 == 0):
        raise InvalidInput(f"`timeout_seconds` must be a whole number from 1 to {MAX_TIMEOUT}.")
    return form.timeout_seconds
