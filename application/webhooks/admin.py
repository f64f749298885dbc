"""Adding, listing and removing webhooks, and listing and resending their deliveries."""

import secrets
from typing import get_args

from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.logging import log
from moothall.application.messages import webhooks as messages
from moothall.application.messages.caller import Caller
from moothall.application.ports.erasure import SCRUB, Note
from moothall.application.ports.store import Snapshot, Store
from moothall.application.ports.vault import Vault
from moothall.application.read_models.directory import shown_name
from moothall.application.timestamps import timestamp
from moothall.application.unit_of_work import append_to, new_text
from moothall.application.webhooks.endpoints import (
    Endpoint,
    endpoint_of,
    seal_secret,
    url_of,
    webhooks_in,
)
from moothall.domain.agent import origin_of
from moothall.domain.errors import AlreadyExists, NotFound, Refused
from moothall.domain.events.webhook import NoticeType, WebhookAdded
from moothall.domain.texts import TextRef
from moothall.domain.webhooks.attempts import SECRET_BYTES, DeliveryState, new_secret
from moothall.domain.webhooks.registry import WEBHOOKS_STREAM, Webhook, existing, remove

MAX_WEBHOOKS = 100
_UNDELIVERED: tuple[DeliveryState, ...] = ("pending", "failed", "gone")
_GONE = "Its receiver answered 410 Gone; resend its deliveries to go on, or remove it."


class WebhookAdmin:
    def __init__(self, store: Store, vault: Vault, cleanup: Cleanup) -> None:
        self._store = store
        self._vault = vault
        self._cleanup = cleanup

    def add(self, command: messages.AddWebhook, caller: Caller) -> messages.NewWebhook:
        known_as = f"wh_{secrets.token_hex(8)}"
        endpoint = Endpoint(command.url, new_secret(secrets.token_bytes(SECRET_BYTES)))
        url, sealed = new_text(command.url), new_text(seal_secret(self._vault, known_as, endpoint))
        every_type = get_args(NoticeType)
        with self._store.writing() as tx:
            _require_room(tx, command)
            added = WebhookAdded(
                webhook=known_as,
                workspace=command.workspace,
                types=tuple(each for each in every_type if each in (command.types or every_type)),
                after=tx.log.length(),
                url=TextRef(commitment=url.commitment),
                sealed=TextRef(commitment=sealed.commitment),
            )
            append_to(tx, WEBHOOKS_STREAM, added, caller.actor, [url, sealed])
            view = self._view(tx, webhooks_in(tx)[known_as])
        log.info("command", command=type(command).__name__, webhook=known_as)
        return messages.NewWebhook(**vars(view), secret=endpoint.secret)

    def remove(self, command: messages.RemoveWebhook, caller: Caller) -> messages.WebhookView:
        with self._store.writing() as tx:
            webhook = existing(webhooks_in(tx), command.webhook)
            view, removed = self._view(tx, webhook), remove(webhook.event)
            append_to(tx, WEBHOOKS_STREAM, removed, caller.actor)
            tx.erase(WEBHOOKS_STREAM, removed.erased)
            pending_work.add(tx, Note(WEBHOOKS_STREAM, SCRUB, view.id))
            tx.deliveries(view.id).clear()
            tx.tracking.forget(view.id)
        log.info("command", command=type(command).__name__, webhook=view.id)
        self._cleanup.sweep_for(caller)
        return view

    def list(self, _: messages.ListWebhooks) -> messages.WebhookList:
        with self._store.reading() as snapshot:
            views = [self._view(snapshot, each) for each in webhooks_in(snapshot).values()]
        return messages.WebhookList(webhooks=views)

    def deliveries(self, query: messages.ListDeliveries) -> messages.DeliveryList:
        with self._store.reading() as snapshot:
            existing(webhooks_in(snapshot), query.webhook)
            rows = snapshot.deliveries(query.webhook).latest(query.limit, query.state, query.before)
        return messages.DeliveryList(
            deliveries=[messages.DeliveryView(**row._asdict()) for row in rows]
        )

    def resend(self, command: messages.ResendDeliveries, _: Caller) -> messages.Resent:
        states = get_args(DeliveryState) if command.delivery else _UNDELIVERED
        with self._store.writing() as tx:
            existing(webhooks_in(tx), command.webhook)
            due = tx.deliveries(command.webhook).make_due(timestamp(), states, command.delivery)
        if command.delivery and not due:
            raise NotFound("That webhook has no delivery with that id.")
        log.info("command", command=type(command).__name__, webhook=command.webhook)
        return messages.Resent(deliveries=due)

    def _view(self, snapshot: Snapshot, webhook: Webhook) -> messages.WebhookView:
        added, rows = webhook.event, snapshot.deliveries(webhook.event.webhook)
        stopped = _GONE if rows.count("gone") else None
        try:
            endpoint_of(snapshot, self._vault, added)
        except Refused as error:
            stopped = str(error)
        return messages.WebhookView(
            id=added.webhook,
            origin=origin_of(url_of(snapshot, added)),
            workspace=added.workspace,
            types=added.types,
            created_at=webhook.at,
            created_by=shown_name(snapshot, webhook.actor.name),
            pending=rows.count("pending"),
            failed=rows.count("failed"),
            stopped=stopped,
        )


def _require_room(snapshot: Snapshot, command: messages.AddWebhook) -> None:
    """Refusing a twin is what makes the command safe to repeat."""
    others = [each.event for each in webhooks_in(snapshot).values()]
    for other in others:
        if other.workspace == command.workspace and url_of(snapshot, other) == command.url:
            raise AlreadyExists(
                f"The webhook {other.webhook} has that URL and workspace; "
                "for a new secret, remove it first."
            )
    if len(others) >= MAX_WEBHOOKS:
        raise Refused(f"A store has at most {MAX_WEBHOOKS} webhooks; remove one first.")
