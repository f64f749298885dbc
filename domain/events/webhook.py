"""Everything that can happen to a webhook. Its stored form: docs/reference/format.md."""

from typing import Literal

from moothall.domain.events.debate import Event
from moothall.domain.texts import TextRef

NoticeType = Literal[
    "debate.concluded", "debate.paused", "debate.waiting", "debate.signed_off", "debate.erased"
]


class WebhookAdded(Event):
    type = "webhook.added"

    webhook: str
    workspace: str
    types: tuple[NoticeType, ...]
    after: int
    """It is told of what follows this position in the log."""
    url: TextRef
    sealed: TextRef
    """The ciphertext of its signing secret. As a text, it is verified and can be erased."""


class WebhookRemoved(Event):
    type = "webhook.removed"

    webhook: str
    erased: tuple[str, ...]


WEBHOOK_EVENT_TYPES: dict[str, type[Event]] = {
    event.type: event for event in (WebhookAdded, WebhookRemoved)
}
