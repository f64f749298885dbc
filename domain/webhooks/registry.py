"""The webhooks that are registered, folded from one stream."""

from collections.abc import Iterable, Mapping
from typing import cast

from moothall.domain.errors import Damaged, NotFound
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.webhook import WebhookAdded, WebhookRemoved
from moothall.domain.texts import commitments_in

WEBHOOKS_STREAM = "00000000-0000-4000-8000-000000000004"

Webhook = Envelope[WebhookAdded]
"""A webhook never changes, so the event that added it is its whole state."""
Webhooks = Mapping[str, Webhook]
"""By id, oldest first. Those that were removed are left out."""


def fold_webhooks(history: Iterable[Envelope[Event]]) -> Webhooks:
    webhooks: dict[str, Webhook] = {}
    for envelope in history:
        match envelope.event:
            case WebhookAdded(webhook=known_as) if known_as not in webhooks:
                webhooks[known_as] = cast(Webhook, envelope)
            case WebhookRemoved(webhook=known_as) if known_as in webhooks:
                del webhooks[known_as]
            case _:
                raise Damaged("The webhooks' events are out of order; run `moothall verify`.")
    return webhooks


def existing(webhooks: Webhooks, known_as: str) -> Webhook:
    if known_as not in webhooks:
        raise NotFound("There is no webhook with that id; see `moothall webhooks list`.")
    return webhooks[known_as]


def remove(webhook: WebhookAdded) -> WebhookRemoved:
    return WebhookRemoved(webhook=webhook.webhook, erased=tuple(commitments_in(webhook)))
