"""`moothall.v1.KeyService`: API keys."""

from moothall.adapters.http.routing import TheClient, TheSender, service
from moothall.application.messages import api_keys as messages

router = service("KeyService")


@router.post("/CreateApiKey")
async def create(command: messages.CreateApiKey, client: TheSender) -> messages.NewApiKey:
    """From the first key on, every request needs one."""
    return await client.execute(command)


@router.post("/ListApiKeys")
def list_all(client: TheClient, query: messages.ListApiKeys | None = None) -> messages.ApiKeyList:
    return client.query(query or messages.ListApiKeys())


@router.post("/RevokeApiKey")
async def revoke(command: messages.RevokeApiKey, client: TheSender) -> messages.ApiKeyView:
    return await client.execute(command)
