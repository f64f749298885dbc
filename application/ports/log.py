"""Reading the log in order, and keeping a place in it, as the eventsourcing library has them."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

from eventsourcing.persistence import Notification, TrackingRecorder

BUILT = 2**62
"""The position of an inline projection that has been built, and so never trails the log."""


class NotificationLog(Protocol):
    def select_notifications(
        self, start: int | None, limit: int, stop: int | None = None, topics: Sequence[str] = ()
    ) -> Sequence[Notification]:
        """In the order of their commits, with both ends. A notification's id is its position."""

    def length(self) -> int:
        """The position of the last event; 0 if there is none."""


class ProjectionTracking(TrackingRecorder):
    """Each projection's position, and the version of it that wrote its rows.

    A webhook keeps its position here too, under its id.
    """

    @abstractmethod
    def version(self, name: str) -> int:
        """0 if it was never built, or its row here is damaged."""

    @abstractmethod
    def restart(self, name: str, version: int) -> None:
        """Go back to position 0. With version 0, its rows are yet to be cleared."""

    @abstractmethod
    def forget(self, name: str) -> None: ...

    @abstractmethod
    def is_sound(self) -> bool: ...

    @abstractmethod
    def forget_unsound(self) -> None: ...
