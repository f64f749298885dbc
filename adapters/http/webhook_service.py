"""`moothall.v1.WebhookService`: webhooks and their deliveries."""

from moothall.adapters.http.routing import TheClient, service
from moothall.application.messages import webhooks as messages

router = service("WebhookService")


@router.post("/AddWebhook")
async def add(command: messages.AddWebhook, client: TheClient) -> messages.NewWebhook:
    """It is told of what happens from now on. A repeat is refused as `already_exists`."""
    return await client.execute(command)


@router.post("/ListWebhooks")
def list_all(client: TheClient, query: messages.ListWebhooks | None = None) -> messages.WebhookList:
    return client.query(query or messages.ListWebhooks())


@router.post("/RemoveWebhook")
async def remove(command: messages.RemoveWebhook, client: TheClient) -> messages.WebhookView:
    return await client.execute(command)


@router.post("/ListDeliveries")
def list_deliveries(query: messages.ListDeliveries, client: TheClient) -> messages.DeliveryList:
    return client.query(query)


@router.post("/ResendDeliveries")
async def resend(command: messages.ResendDeliveries, client: TheClient) -> messages.Resent:
    return await client.execute(command)
