"""Delivering in the background. Each webhook has a task of its own, so none waits for another."""

import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import suppress

from moothall.application.logging import log
from moothall.application.ports.runs import RunLocks
from moothall.application.ports.store import Store
from moothall.application.ports.vault import Vault
from moothall.application.ports.webhooks import DeliveryRow, Sender
from moothall.application.runs.holding import holding
from moothall.application.timestamps import from_now, timestamp
from moothall.application.webhooks.endpoints import Endpoint, endpoint_of, webhooks_in
from moothall.application.webhooks.follower import Follower
from moothall.domain.errors import Conflict, MoothallError
from moothall.domain.events.webhook import WebhookAdded
from moothall.domain.webhooks.attempts import Reply, after_attempt, signed_headers
from moothall.domain.webhooks.registry import Webhooks

POLL_SECONDS = 0.5
_AFTER_ERROR_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 60
_AT_A_TIME = 100
"""Deliveries between two looks at the log."""


class Courier:
    def __init__(
        self, store: Store, vault: Vault, locks: RunLocks, sender: Sender, delays: Sequence[float]
    ) -> None:
        self._store = store
        self._vault = vault
        self._locks = locks
        self._sender = sender
        self._delays = delays

    async def keep_delivering(self) -> None:
        """Until it is cancelled. With no webhooks, each look reads one stream's head and no log."""
        tasks: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                try:
                    webhooks = await asyncio.to_thread(self._registered)
                except MoothallError as error:
                    await _note_and_wait(error, None)
                    continue
                for removed in tasks.keys() - webhooks.keys():
                    tasks.pop(removed).cancel()
                for added in webhooks.keys() - tasks.keys():
                    tasks[added] = group.create_task(self._serve(webhooks[added].event))
                await asyncio.sleep(POLL_SECONDS)

    async def _serve(self, webhook: WebhookAdded) -> None:
        follower = Follower(self._store, webhook)
        while True:
            try:
                more = await asyncio.to_thread(follower.advance)
                more |= await self.deliver_due(webhook)
            except Exception as error:  # whatever it is, it must end no other webhook's task
                await _note_and_wait(error, webhook.webhook)
            else:
                await asyncio.sleep(0 if more else POLL_SECONDS)

    async def deliver_due(self, webhook: WebhookAdded) -> bool:
        """One at a time, unless another server is doing so. True if more may be due."""
        if not await asyncio.to_thread(self._next, webhook):
            return False
        with suppress(Conflict):
            async with holding(self._locks, webhook.webhook):
                for _ in range(_AT_A_TIME):
                    due = await asyncio.to_thread(self._next, webhook)
                    if not (due and await self._attempt(webhook.webhook, *due)):
                        return False
                return True
        return False

    async def _attempt(self, webhook: str, endpoint: Endpoint, row: DeliveryRow) -> bool:
        """It is recorded only afterwards, so a crash repeats a delivery and never loses one."""
        headers = signed_headers(endpoint.secret, row.id, int(time.time()), row.payload)
        reply = await self._sender.post(endpoint.url, headers, row.payload)
        delivered = await asyncio.to_thread(self._record, webhook, row, reply)
        if not delivered:  # the receiver's plea covers its other deliveries too
            await asyncio.sleep(min(reply.retry_after, _LONGEST_PAUSE_SECONDS))
        return delivered

    def _registered(self) -> Webhooks:
        with self._store.reading() as snapshot:
            return webhooks_in(snapshot)

    def _next(self, webhook: WebhookAdded) -> tuple[Endpoint, DeliveryRow] | None:
        with self._store.reading() as snapshot:
            rows = snapshot.deliveries(webhook.webhook)
            if not (row := rows.first_due(timestamp())) or rows.count("gone"):
                return None
            return endpoint_of(snapshot, self._vault, webhook), row

    def _record(self, webhook: str, row: DeliveryRow, reply: Reply) -> bool:
        attempts = row.attempts + 1
        state, wait = after_attempt(reply, attempts, self._delays, random.random())
        tried = row._replace(
            state=state,
            due_at=None if wait is None else from_now(wait),
            attempts=attempts,
            attempted_at=timestamp(),
            http_status=reply.status,
            fault=reply.fault,
        )
        with self._store.writing() as tx:
            tx.deliveries(webhook).replace(row, tried)
        (log.info if state == "delivered" else log.warning)(
            "webhook_attempt",
            webhook=webhook,
            delivery=row.id,
            attempt=attempts,
            state=state,
            status=reply.status,
            fault=reply.fault,
        )
        return state == "delivered"


async def _note_and_wait(error: Exception, webhook: str | None) -> None:
    """The error's own words are left out, since they may quote the URL."""
    log.error("webhook_stalled", webhook=webhook, error=type(error).__name__)
    await asyncio.sleep(_AFTER_ERROR_SECONDS)
