"""`verify`. It works one stream at a time, so memory does not grow with the log."""

from collections.abc import Iterator, Sequence

from moothall.application.audit.stream_checks import (
    Inspection,
    inspect_record,
    inspect_stream,
    kind_of,
)
from moothall.application.erasure import pending_work
from moothall.application.messages.audit import Problem, Progress, Verification, Verify
from moothall.application.ports.store import Snapshot, Store, StoredStream
from moothall.application.projections.catch_up import position_of, up_to_date
from moothall.application.projections.projection import Projection
from moothall.application.read_models.loading import unknown_debate
from moothall.domain.errors import Damaged, NewerVersion

_ADVICE = "run `moothall rebuild`"


class Auditor:
    def __init__(self, store: Store, projections: Sequence[Projection]) -> None:
        self._store = store
        self._projections = projections

    def verify(self, query: Verify, progress: Progress | None = None) -> Verification:
        """A read model that is out of date is no damage, so it is built before it is compared."""
        with self._store.reading() as snapshot:
            sound = snapshot.tracking.is_sound()
        inline = [each for each in self._projections if each.inline and sound]
        with up_to_date(self._store, *inline) as snapshot:
            return verify_snapshot(snapshot, query, self._projections, progress)


def verify_snapshot(
    snapshot: Snapshot,
    query: Verify,
    projections: Sequence[Projection],
    progress: Progress | None = None,
) -> Verification:
    """Raises NewerVersion if it found no damage, but could not read everything."""
    totals = dict.fromkeys(("debates", "agents", "events", "texts", "erased"), 0)
    problems, newer = [], None
    length = snapshot.log.length() if progress and not query.id else 0
    for stream in [_locate(snapshot, query.id)] if query.id else snapshot.streams():
        try:
            found = inspect_stream(stored := snapshot.stored(stream))
        except Damaged:
            problems.append(Problem(id=stream, seq=None, problem="its rows are unreadable"))
            continue
        except NewerVersion as error:
            newer = error
            continue
        problems += problems_in(stored, found)
        totals["debates"] += kind_of(stored) == "debate"
        totals["agents"] += kind_of(stored) == "agent"
        totals["events"] += len(stored.events)
        totals["texts"] += len(stored.texts)
        totals["erased"] += found.erased
        if progress and length:
            progress(totals["events"], length)
    problems = problems or ([] if query.id else gaps(snapshot))
    if newer and not problems:
        raise newer
    if not query.id and not problems:
        problems = [
            Problem(id=None, seq=None, problem=problem)
            for problem in _damage_beside_the_log(snapshot, projections)
        ]
    return Verification(ok=not problems, problems=problems, **totals)


def problems_in(stored: StoredStream, found: Inspection) -> list[Problem]:
    if found.flaw is None:
        return []
    state = stored.read_models.state
    known_as = found.name or (state and state.name) or stored.stream
    return [Problem(id=str(known_as), **found.flaw._asdict(), kind=kind_of(stored))]


def gaps(snapshot: Snapshot) -> list[Problem]:
    gap = snapshot.first_gap()
    missing = f"nothing is at position {gap}, so events were removed or renumbered"
    return [Problem(id=None, seq=None, problem=missing)] if gap else []


def _locate(snapshot: Snapshot, debate_id: str) -> str:
    """The id is looked up in a read model, which may be the very thing that is damaged."""
    if stream := snapshot.find(debate_id):
        return stream
    for stream in (debate_id, *snapshot.streams_holding(debate_id)):
        stored = snapshot.stored(stream)
        if stored.events and debate_id in (stream, inspect_record(stored).name):
            return stream
    raise unknown_debate(debate_id)


def _damage_beside_the_log(snapshot: Snapshot, projections: Sequence[Projection]) -> Iterator[str]:
    """Trailing the log is no damage. Nor are an earlier version's rows, which are never read."""
    if flaw := snapshot.flaw_in_pages():
        yield f"its database file is damaged ({flaw})"
        return
    if not pending_work.is_sound(snapshot):
        yield "its ledger of exported files and pending erasures was altered"
    if not snapshot.tracking.is_sound():
        yield f"a projection's version or position was altered; {_ADVICE}"
    if snapshot.altered_deliveries():
        yield f"a webhook's delivery was altered; {_ADVICE}, which deletes it"
    for projection in projections:
        if (position := position_of(snapshot, projection)) is None:
            continue
        ahead = position > snapshot.log.length() and not projection.inline
        if ahead or not projection.is_sound(snapshot, position):
            yield f"its {projection.description} does not follow from its events; {_ADVICE}"
