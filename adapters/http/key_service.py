"""`moothall.v1.KeyService`: API keys."""

from moothall.adapters.http.routing import TheCaller, TheHall, service
from moothall.application.messages import api_keys as messages

router = service("KeyService")


@router.post("/CreateApiKey")
def create(command: messages.CreateApiKey, hall: TheHall, caller: TheCaller) -> messages.NewApiKey:
    """From the first key on, every request needs one."""
    return hall.api_keys.create(command, caller)


@router.post("/ListApiKeys")
def list_all(hall: TheHall, query: messages.ListApiKeys | None = None) -> messages.ApiKeyList:
    return hall.api_keys.list(query or messages.ListApiKeys())


@router.post("/RevokeApiKey")
def revoke(command: messages.RevokeApiKey, hall: TheHall, caller: TheCaller) -> messages.ApiKeyView:
    return hall.api_keys.revoke(command, caller)
