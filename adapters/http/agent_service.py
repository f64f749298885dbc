"""`moothall.v1.AgentService`: the registry of agents. Tokens go in and never come out."""

from moothall.adapters.http.routing import TheCaller, TheHall, service
from moothall.application.messages import agents as messages

router = service("AgentService")


@router.post("/AddAgent")
def add(command: messages.AddAgent, hall: TheHall, caller: TheCaller) -> messages.AgentReceipt:
    return hall.agents.execute(command, caller)


@router.post("/ListAgents")
def list_all(hall: TheHall, query: messages.ListAgents | None = None) -> messages.AgentList:
    return hall.agents.list(query or messages.ListAgents())


@router.post("/EditAgent")
def edit(command: messages.EditAgent, hall: TheHall, caller: TheCaller) -> messages.AgentReceipt:
    return hall.agents.execute(command, caller)


@router.post("/DuplicateAgent")
def duplicate(
    command: messages.DuplicateAgent, hall: TheHall, caller: TheCaller
) -> messages.AgentReceipt:
    return hall.agents.execute(command, caller)


@router.post("/RemoveAgent")
def remove(
    command: messages.RemoveAgent, hall: TheHall, caller: TheCaller
) -> messages.AgentReceipt:
    return hall.agents.execute(command, caller)


@router.post("/PingAgent")
async def ping(query: messages.PingAgent, hall: TheHall, caller: TheCaller) -> messages.Ping:
    """Make one tiny call. A failure is an answer, not an error: see `ok` and `cause`."""
    return await hall.agents.ping(query, caller)
