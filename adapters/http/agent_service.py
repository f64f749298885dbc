"""`moothall.v1.AgentService`: the registry of agents. Tokens go in and never come out."""

from moothall.adapters.http.routing import TheClient, TheSender, service
from moothall.application.messages import agents as messages

router = service("AgentService")


@router.post("/AddAgent")
async def add(command: messages.AddAgent, client: TheSender) -> messages.AgentReceipt:
    return await client.execute(command)


@router.post("/ListAgents")
def list_all(client: TheClient, query: messages.ListAgents | None = None) -> messages.AgentList:
    return client.query(query or messages.ListAgents())


@router.post("/EditAgent")
async def edit(command: messages.EditAgent, client: TheSender) -> messages.AgentReceipt:
    return await client.execute(command)


@router.post("/DuplicateAgent")
async def duplicate(command: messages.DuplicateAgent, client: TheSender) -> messages.AgentReceipt:
    return await client.execute(command)


@router.post("/RemoveAgent")
async def remove(command: messages.RemoveAgent, client: TheSender) -> messages.AgentReceipt:
    return await client.execute(command)


@router.post("/PingAgent")
async def ping(query: messages.PingAgent, client: TheSender) -> messages.Ping:
    """Make one tiny call. A failure is an answer, not an error: see `ok` and `cause`."""
    return await client.execute(query)
