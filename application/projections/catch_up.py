"""Bringing projections up to date, in transactions short enough for others to go on writing."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from eventsourcing.persistence import Tracking

from moothall.application.ports.log import BUILT
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.projections.projection import Projection
from moothall.domain.errors import MoothallError, NewerVersion

HOLD_SECONDS = 0.2
PAUSE_SECONDS = 0.12
"""A writer that waits for SQLite's lock looks again every 0.1 s, so it gets in during a pause."""
KEEP_UP_SECONDS = 60
_SLACK = 200
"""So few events that a projection does not need are cheaper to pass again than to write off."""


@contextmanager
def up_to_date(store: Store, *projections: Projection) -> Iterator[Snapshot]:
    """A snapshot in which these projections cover all that was stored before the call."""
    wanted = None
    while True:
        with store.reading() as snapshot:
            wanted = snapshot.log.length() if wanted is None else min(wanted, snapshot.log.length())
            behind = [each for each in projections if not _covers(snapshot, each, wanted)]
            if not behind:
                yield snapshot
                return
        for projection in behind:
            in_batches(store, partial(advance, projection=projection))


@contextmanager
def up_to_the_last_event(store: Store, projection: Projection) -> Iterator[Transaction]:
    """A view in which the projection covers every event. It holds the write lock."""
    while True:
        with store.writing() as tx:
            if not _work_a_while(tx, partial(advance, projection=projection)):
                yield tx
                return
        time.sleep(PAUSE_SECONDS)


def catch_up(store: Store, *projections: Projection) -> None:
    with up_to_date(store, *projections):
        pass


def is_up_to_date(store: Store, *projections: Projection) -> bool:
    with store.reading() as snapshot:
        return all(_covers(snapshot, each, snapshot.log.length()) for each in projections)


async def keep_up(store: Store, projections: Sequence[Projection]) -> None:
    """Catch up every so often, until it is cancelled, which takes one short transaction at most."""
    while True:
        await asyncio.sleep(KEEP_UP_SECONDS)
        for projection in projections:
            with suppress(MoothallError):  # whoever reads the projection meets it too
                more = True
                while more:
                    more = await asyncio.to_thread(_advance_a_while, store, projection)
                    await asyncio.sleep(PAUSE_SECONDS)


def in_batches(store: Store, step: Callable[[Transaction], bool]) -> None:
    """Repeat a step until it returns False, letting go of the write lock every so often."""
    while True:
        with store.writing() as tx:
            if not _work_a_while(tx, step):
                return
        time.sleep(PAUSE_SECONDS)


def advance(tx: Transaction, projection: Projection) -> bool:
    """Apply one batch, or clear one of an earlier version. True if there is more to do."""
    position, length = position_of(tx, projection), tx.log.length()
    if position is None:
        if not projection.clear(tx):
            tx.tracking.restart(projection.name, projection.version)
        return True
    if position < length:
        notifications, position = projection.next_batch(tx, position, length)
        projection.apply(tx, notifications)
    done = position >= length
    tx.tracking.insert_tracking(
        Tracking(projection.name, BUILT if done and projection.inline else position)
    )
    return not done


def position_of(snapshot: Snapshot, projection: Projection) -> int | None:
    """How far its rows go. None if it was never built, or an earlier version built it."""
    version = snapshot.tracking.version(projection.name)
    if version > projection.version:
        raise NewerVersion(f"the store's {projection.description}")
    return (
        snapshot.tracking.max_tracking_id(projection.name)
        if version == projection.version
        else None
    )


def _covers(snapshot: Snapshot, projection: Projection, wanted: int) -> bool:
    position = position_of(snapshot, projection)
    if position is None or projection.inline:
        return position == BUILT
    if position >= wanted:
        return True
    return wanted - position < _SLACK and not projection.next_batch(snapshot, position, wanted)[0]


def _work_a_while(tx: Transaction, step: Callable[[Transaction], bool]) -> bool:
    deadline = time.monotonic() + HOLD_SECONDS
    while (more := step(tx)) and time.monotonic() < deadline:
        pass
    return more


def _advance_a_while(store: Store, projection: Projection) -> bool:
    with store.reading() as snapshot:
        if _covers(snapshot, projection, snapshot.log.length()):
            return False
    with store.writing() as tx:
        return _work_a_while(tx, partial(advance, projection=projection))
