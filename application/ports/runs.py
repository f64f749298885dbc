"""The locks and the queue that share runs among processes."""

from contextlib import AbstractContextManager
from typing import Protocol

from moothall.application.ports.store import Snapshot, Transaction


class RunLocks(Protocol):
    def hold(self, stream: str) -> AbstractContextManager[object]:
        """Be the debate's one runner, or raise Conflict. A dead holder's lock is free at once."""


class Queue(Protocol):
    """The debates that workers are to run. It lives in the store's own database."""

    def add(self, tx: Transaction, stream: str) -> None:
        """The job exists if and only if `tx` commits. A second for one debate does no harm."""

    def size(self, snapshot: Snapshot) -> int:
        """The debates that have a job, waiting or under way."""
