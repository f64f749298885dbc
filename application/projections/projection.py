"""What a projection is: rows that follow from the log's notifications, under a version."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from eventsourcing.persistence import Notification

from moothall.application.logging import log
from moothall.application.ports.store import Snapshot, Transaction
from moothall.domain.errors import Damaged

SCAN = 20_000
"""The most positions that one query looks through, however few of them it selects."""


class Projection(ABC):
    name: str
    """Stored with its position."""
    description: str
    """For `verify` to name it by."""
    version = 1
    """Raise it when the rows change in shape or meaning, and stored ones are built anew."""
    topics: Sequence[str] = ()
    """The types of event that it needs; with none, all."""
    batch = 200
    """Notifications that it can apply in a few hundredths of a second."""
    inline = False
    """Once it has been built, every command keeps it up to date in its own transaction."""

    @abstractmethod
    def apply(self, tx: Transaction, notifications: Sequence[Notification]) -> None: ...

    @abstractmethod
    def clear(self, tx: Transaction) -> bool:
        """Delete a batch of its rows. True if there may be more."""

    @abstractmethod
    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        """Whether its rows are just those that the log gives up to this position."""

    def next_batch(
        self, snapshot: Snapshot, after: int, until: int
    ) -> tuple[Sequence[Notification], int]:
        """Its next notifications, and the position that they bring it to."""
        stop = min(until, after + SCAN)
        found = snapshot.log.select_notifications(after + 1, self.batch, stop, self.topics)
        return found, found[-1].id if len(found) == self.batch else stop

    def batches(self, snapshot: Snapshot, until: int) -> Iterator[Sequence[Notification]]:
        position = 0
        while position < until:
            found, position = self.next_batch(snapshot, position, until)
            if found:
                yield found


@contextmanager
def skipping_damage(projection: Projection, stream: str) -> Iterator[None]:
    """One damaged stream must not stop a projection for all the others. `verify` reports it."""
    try:
        yield
    except Damaged:
        log.warning("damaged_stream_skipped", projection=projection.name, stream=stream)
