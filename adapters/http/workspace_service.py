"""`moothall.v1.WorkspaceService`: workspaces, who is in them, their policies and their holds."""

from moothall.adapters.http.routing import TheClient, service
from moothall.application.messages import workspaces as messages
from moothall.application.messages.retention import HoldList, ListHolds, RetentionRun, RunRetention

router = service("WorkspaceService")


@router.post("/CreateWorkspace")
async def create(command: messages.CreateWorkspace, client: TheClient) -> messages.WorkspaceView:
    return await client.execute(command)


@router.post("/ListWorkspaces")
def list_all(
    client: TheClient, query: messages.ListWorkspaces | None = None
) -> messages.WorkspaceList:
    return client.query(query or messages.ListWorkspaces())


@router.post("/GrantAccess")
async def grant(command: messages.GrantAccess, client: TheClient) -> messages.WorkspaceView:
    return await client.execute(command)


@router.post("/RevokeAccess")
async def revoke(command: messages.RevokeAccess, client: TheClient) -> messages.WorkspaceView:
    return await client.execute(command)


@router.post("/SetPolicy")
async def set_policy(command: messages.SetPolicy, client: TheClient) -> messages.WorkspaceView:
    return await client.execute(command)


@router.post("/RunRetention")
async def run_retention(command: RunRetention, client: TheClient) -> RetentionRun:
    """A debate that a hold keeps is an answer, not an error: see `held`."""
    return await client.execute(command)


@router.post("/ListHolds")
def list_holds(client: TheClient, query: ListHolds | None = None) -> HoldList:
    return client.query(query or ListHolds())
