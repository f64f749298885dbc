"""Following the log for one webhook, and turning what it should be told into deliveries."""

from collections import defaultdict
from collections.abc import Iterator

from eventsourcing.persistence import Tracking

from moothall.application.logging import log
from moothall.application.ports.store import Snapshot, Store
from moothall.application.ports.webhooks import DeliveryRow
from moothall.application.read_models.loading import load_stream
from moothall.application.timestamps import timestamp
from moothall.application.webhooks.endpoints import webhooks_in
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events.webhook import WebhookAdded
from moothall.domain.values import WHOLE_STORE
from moothall.domain.webhooks.notices import Notice, notices_of, topics_of

MAX_PENDING = 10_000
"""Beyond this the position stands still, so later events wait in the log and none is lost."""
KEPT_DELIVERED = 1_000
KEPT_FAILED = 10_000
_BATCH = 500


class Follower:
    """Any number may follow for one webhook, since the stored position is checked on writing."""

    def __init__(self, store: Store, webhook: WebhookAdded) -> None:
        self._store = store
        self._webhook = webhook
        self._stored = self._passed = 0
        """Events that give no notice are passed in memory, which leaves writers alone."""

    def advance(self) -> bool:
        """Read one batch. True if there is more."""
        with self._store.reading() as snapshot:
            stored, length = self._position(snapshot), snapshot.log.length()
            if stored < self._stored or length < self._passed:  # a backup was restored
                self._passed = 0
            self._stored, start = stored, max(stored, self._passed)
            rows = snapshot.deliveries(self._webhook.webhook)
            if start >= length or rows.count("pending") >= MAX_PENDING:
                return False
            end = min(start + _BATCH, length)
            notices = list(self._notices(snapshot, start, end))
        if notices or end - stored >= _BATCH:
            self._record(notices, end)
        self._passed = end
        return end < length

    def _position(self, snapshot: Snapshot) -> int:
        return snapshot.tracking.max_tracking_id(self._webhook.webhook) or self._webhook.after

    def _notices(self, snapshot: Snapshot, after: int, until: int) -> Iterator[Notice]:
        webhook, positions = self._webhook, defaultdict[str, dict[int, int]](dict)
        for each in snapshot.log.select_notifications(after + 1, _BATCH, until, topics_of(webhook)):
            positions[str(each.originator_id)][each.originator_version] = each.id
        for stream, of_debate in positions.items():
            try:
                debate = _debate(snapshot, stream)
                if webhook.workspace in (WHOLE_STORE, debate.workspace):
                    yield from notices_of(webhook.webhook, debate, of_debate)
            except Damaged:  # it must not hold up the news of the others
                log.error("webhook_skipped_damage", webhook=webhook.webhook, debate=stream)

    def _record(self, notices: list[Notice], end: int) -> None:
        known_as = self._webhook.webhook
        with self._store.writing() as tx:
            if known_as not in webhooks_in(tx) or (stored := self._position(tx)) >= end:
                return
            rows, now = tx.deliveries(known_as), timestamp()
            rows.add([DeliveryRow(*n, "pending", now) for n in notices if n.position > stored])
            rows.keep_latest("delivered", KEPT_DELIVERED)
            rows.keep_latest("failed", KEPT_FAILED)
            tx.tracking.insert_tracking(Tracking(known_as, end))


def _debate(snapshot: Snapshot, stream: str) -> Debate:
    """From the cache, unless its row is lost or another debate has this UUID as its readable id."""
    found = snapshot.load(stream)
    return found if found and found.stream == stream else load_stream(snapshot, stream)
