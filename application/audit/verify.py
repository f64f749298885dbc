"""`verify` and `rebuild`. Both work one debate at a time, so memory does not grow with the log."""

from moothall.application.audit.merkle_projection import tree_problem
from moothall.application.audit.stream_checks import Flaw, compare_derived, inspect_record, kind_of
from moothall.application.court_table.id_projection import numbering_problem, renumber
from moothall.application.erasure import pending_work
from moothall.application.messages.audit import (
    Problem,
    Progress,
    Rebuild,
    Rebuilt,
    Verification,
    Verify,
)
from moothall.application.ports.store import Snapshot, Store, StoredStream
from moothall.application.read_models.loading import unknown_debate
from moothall.domain.errors import Damaged


class Auditor:
    def __init__(self, store: Store) -> None:
        self._store = store

    def verify(self, query: Verify, progress: Progress | None = None) -> Verification:
        with self._store.reading() as snapshot:
            return verify_snapshot(snapshot, query, progress)

    def rebuild(self, _: Rebuild) -> Rebuilt:
        """Write every read model anew. A damaged log is refused, not papered over."""
        debates = events = 0
        with self._store.writing() as tx:
            tx.clear_read_models()
            for stream in tx.streams():
                stored = tx.stored(stream)
                found = inspect_record(stored)
                if found.flaw:
                    raise _refusal(_problem(stored, found.name, found.flaw))
                assert found.derived is not None
                tx.project(found.derived.read_models)
                if found.derived.search:
                    tx.index(found.derived.search)
                if found.derived.agent:
                    tx.project_agent(found.derived.agent)
                debates += kind_of(stored) == "debate"
                events += len(stored.events)
            if gaps := _gaps(tx):
                raise _refusal(gaps[0])
            renumber(tx)
        return Rebuilt(debates=debates, events=events)


def verify_snapshot(
    snapshot: Snapshot, query: Verify, progress: Progress | None = None
) -> Verification:
    totals = dict.fromkeys(("debates", "agents", "events", "texts", "erased"), 0)
    problems = []
    length = snapshot.length() if progress and not query.id else 0
    for stream in [_locate(snapshot, query.id)] if query.id else snapshot.streams():
        try:
            stored = snapshot.stored(stream)
        except Damaged:
            problems.append(Problem(id=stream, seq=None, problem="its rows are unreadable"))
            continue
        found = inspect_record(stored)
        flaw = compare_derived(stored, found.derived) if found.derived else found.flaw
        if flaw:
            problems.append(_problem(stored, found.name, flaw))
        totals["debates"] += kind_of(stored) == "debate"
        totals["agents"] += kind_of(stored) == "agent"
        totals["events"] += len(stored.events)
        totals["texts"] += len(stored.texts)
        totals["erased"] += found.erased
        if progress and length:
            progress(totals["events"], length)
    if not query.id and not problems:
        problems += _gaps(snapshot) or _index_damage(snapshot) or _ledger_damage(snapshot)
        if problem := tree_problem(snapshot) or numbering_problem(snapshot):
            problems.append(Problem(id=None, seq=None, problem=problem))
    return Verification(ok=not problems, problems=problems, **totals)


def _locate(snapshot: Snapshot, debate_id: str) -> str:
    """The id is looked up in a read model, which may be the very thing that is damaged."""
    if stream := snapshot.find(debate_id):
        return stream
    for stream in (debate_id, *snapshot.streams_holding(debate_id)):
        stored = snapshot.stored(stream)
        if stored.events and debate_id in (stream, inspect_record(stored).name):
            return stream
    raise unknown_debate(debate_id)


def _problem(stored: StoredStream, name: str | None, flaw: Flaw) -> Problem:
    state = stored.read_models.state
    known_as = name or (state and state.name) or stored.stream
    return Problem(id=str(known_as), seq=flaw.seq, problem=flaw.problem, kind=kind_of(stored))


def _gaps(snapshot: Snapshot) -> list[Problem]:
    gap = snapshot.first_gap()
    missing = f"nothing is at position {gap}, so events were removed or renumbered"
    return [Problem(id=None, seq=None, problem=missing)] if gap else []


def _index_damage(snapshot: Snapshot) -> list[Problem]:
    damage = "its search index is damaged; run `moothall rebuild`"
    return [] if snapshot.search.is_sound() else [Problem(id=None, seq=None, problem=damage)]


def _ledger_damage(snapshot: Snapshot) -> list[Problem]:
    damage = "its ledger of exported files and pending erasures was altered"
    return [] if pending_work.is_sound(snapshot) else [Problem(id=None, seq=None, problem=damage)]


def _refusal(problem: Problem) -> Damaged:
    return Damaged(f"Nothing was rebuilt, because the record is damaged ({problem}).")
