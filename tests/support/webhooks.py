"""A webhook whose background work is done one step at a time."""

import asyncio
import json

from moothall.application.messages.webhooks import AddWebhook, ListDeliveries
from moothall.application.webhooks.endpoints import webhooks_in
from moothall.application.webhooks.follower import Follower
from support.organisation import Member

NEVER_CALLED = "https://receiver.invalid/hook"


class Hook:
    def __init__(self, desk, url=NEVER_CALLED, **fields):
        self.desk, self.made = desk, Member(desk)(AddWebhook, url=url, **fields)
        self.id, self.secret = self.made.id, self.made.secret
        with desk.services.store.reading() as snapshot:
            self.added = webhooks_in(snapshot)[self.id].event

    def follow(self):
        """With a new follower, as after a restart."""
        follower = Follower(self.desk.services.store, self.added)
        while follower.advance():
            pass

    def deliver(self):
        self.follow()
        asyncio.run(self.desk.services.courier.deliver_due(self.added))

    def deliveries(self, **fields):
        """Oldest first."""
        return self.desk.query(ListDeliveries, webhook=self.id, **fields).deliveries[::-1]

    def payloads(self):
        self.follow()
        return [json.loads(each.payload) for each in self.deliveries()]

    def told(self):
        """Each notice's type without its prefix, and the status that it gives."""
        return [(p["type"].removeprefix("debate."), p["data"]["status"]) for p in self.payloads()]
