"""`rebuild`: writing every projection anew, in batches, while others go on writing."""

from collections.abc import Sequence

from moothall.application.audit.stream_checks import inspect_record, kind_of
from moothall.application.audit.verify import gaps, problems_in
from moothall.application.messages.audit import Problem, Rebuilt
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.projections.catch_up import catch_up, in_batches, position_of
from moothall.application.projections.projection import Projection
from moothall.domain.errors import Damaged


def rebuild(
    store: Store, in_place: Sequence[Projection], on_demand: Sequence[Projection]
) -> Rebuilt:
    """A damaged log is refused before anything is written, not papered over.

    Every command reads those `in_place`, so their rows are replaced stream by stream. The others
    are cleared and built again, and whoever needs one meanwhile waits for it.
    """
    with store.reading() as snapshot:
        checked, strays = _check_record(snapshot)
        used = [each for each in on_demand if position_of(snapshot, each) is not None]
        altered = snapshot.altered_deliveries()
    with store.writing() as tx:
        tx.tracking.forget_unsound()
        for webhook, position in altered:
            tx.deliveries(webhook).delete(position)
        for stream in strays:
            tx.delete_rows(stream)
    for projection in in_place:
        _replace_rows(store, projection)
    for projection in used:
        with store.writing() as tx:
            tx.tracking.restart(projection.name, version=0)
        catch_up(store, projection)
    return checked


def _check_record(snapshot: Snapshot) -> tuple[Rebuilt, list[str]]:
    """Raises Damaged, or returns the record's size and the streams found only in read models."""
    debates, events, strays = 0, 0, []
    for stream in snapshot.streams():
        stored = snapshot.stored(stream)
        if not any(
            (stored.events, stored.head, stored.texts, stored.requests, stored.sealed_token)
        ):
            strays.append(stream)
            continue
        _refuse(problems_in(stored, inspect_record(stored)))
        debates += kind_of(stored) == "debate"
        events += len(stored.events)
    _refuse(gaps(snapshot))
    return Rebuilt(debates=debates, events=events), strays


def _refuse(problems: Sequence[Problem]) -> None:
    if problems:
        raise Damaged(f"Nothing was rebuilt, because the record is damaged ({problems[0]}).")


def _replace_rows(store: Store, projection: Projection) -> None:
    """Its stored position stays as it is, so a process that starts meanwhile need not wait."""
    position = 0

    def step(tx: Transaction) -> bool:
        nonlocal position
        notifications, position = projection.next_batch(tx, position, tx.log.length())
        projection.apply(tx, notifications)
        return position < tx.log.length()

    in_batches(store, step)
