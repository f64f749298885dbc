"""What a caller can ask about webhooks, and the answers."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from moothall.application.messages.fields import Count, Name, WorkspaceName
from moothall.application.messages.requests import Command, StoreQuery
from moothall.domain.events.webhook import NoticeType
from moothall.domain.scopes import Scope
from moothall.domain.values import DEFAULT_WORKSPACE, Value
from moothall.domain.webhooks.attempts import DeliveryFault, DeliveryState


def _receiver_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # its words would quote the URL
        usable = False
    if not (usable and url.isascii() and url.isprintable() and " " not in url):
        raise ValueError("must be an http:// or https:// URL, in ASCII")
    if "@" in parts.netloc:
        raise ValueError("may hold no user or password; have the receiver check the signature")
    return url


class AddWebhook(Command["NewWebhook"]):
    url: Annotated[str, AfterValidator(_receiver_url)] = Field(
        max_length=2000, repr=False, description="Only its origin is ever shown again."
    )
    workspace: WorkspaceName = Field(DEFAULT_WORKSPACE, description="`all` is the whole store.")
    types: tuple[NoticeType, ...] = Field((), max_length=20, description="By default, all five.")


class RemoveWebhook(Command["WebhookView"]):
    """Its URL and secret are erased, and its deliveries deleted, sent or not."""

    webhook: Name


class ListWebhooks(StoreQuery["WebhookList"]):
    needs = Scope.ADMIN


class ListDeliveries(StoreQuery["DeliveryList"]):
    """The latest event's first."""

    needs = Scope.ADMIN

    webhook: Name
    state: DeliveryState | None = None
    before: Count | None = Field(None, description="For the next page, the last one's position.")
    limit: int = Field(50, ge=1, le=1000, strict=True)


class ResendDeliveries(Command["Resent"]):
    """Each keeps its id and payload, and starts its attempts afresh."""

    webhook: Name
    delivery: Name | None = Field(None, description="By default, all that were not delivered.")


class WebhookView(Value):
    id: str
    origin: str = Field(description="The URL's scheme, host and port; the rest may be a secret.")
    workspace: str
    types: tuple[NoticeType, ...]
    created_at: str
    created_by: str
    pending: int
    failed: int
    stopped: str | None = Field(description="Why it is sent nothing, if that is so.")


class NewWebhook(WebhookView):
    secret: str = Field(repr=False, description="Shown this once. It signs each delivery.")


class WebhookList(Value):
    webhooks: list[WebhookView]


class DeliveryView(Value):
    id: str = Field(description="The `webhook-id` header of each attempt.")
    position: int
    type: NoticeType
    payload: str = Field(description="The body, exactly as it is signed.")
    state: DeliveryState
    due_at: str | None = Field(description="When a pending one is next tried.")
    attempts: int
    attempted_at: str | None
    http_status: int | None = Field(description="The receiver's answer to the last attempt.")
    fault: DeliveryFault | None = Field(description="Why the last attempt had no answer.")


class DeliveryList(Value):
    deliveries: list[DeliveryView]


class Resent(Value):
    deliveries: int = Field(description="How many are now due.")
