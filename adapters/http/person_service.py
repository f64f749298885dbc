"""`moothall.v1.PersonService`: the people who have signed in, and a person's request."""

from moothall.adapters.http.routing import TheClient, service
from moothall.application.messages import people as messages

router = service("PersonService")


@router.post("/ListPeople")
def list_all(client: TheClient, query: messages.ListPeople | None = None) -> messages.PeopleList:
    return client.query(query or messages.ListPeople())


@router.post("/EndSessions")
async def end_sessions(command: messages.EndSessions, client: TheClient) -> messages.SessionsEnded:
    return await client.execute(command)


@router.post("/ExportPerson")
def export(query: messages.ExportPerson, client: TheClient) -> messages.PersonRecord:
    return client.query(query)


@router.post("/ErasePerson")
async def erase(command: messages.ErasePerson, client: TheClient) -> messages.PersonErasure:
    """Say what would go and what must stay and, with `erase`, erase it."""
    return await client.execute(command)
