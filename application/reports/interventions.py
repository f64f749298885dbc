"""One line for each time that someone, or a fallback, stepped into a debate."""

from collections.abc import Iterable, Iterator

from pydantic_core import from_json

from moothall.application.messages.reports import InterventionKind, InterventionLine
from moothall.application.ports.rows import EntryRow, StateRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.projection import Doc
from moothall.application.reports.row_helpers import debate_marks, worded
from moothall.domain import events

KINDS: dict[str, InterventionKind] = {
    events.TextsRedacted.type: "redaction",
    events.DebateForceClosed.type: "force_close",
    events.ContextInterjected.type: "interjection",
    events.SeatReassigned.type: "fallback",
}


def is_intervention(row: EntryRow) -> bool:
    return KINDS[row.kind] != "fallback" or from_json(row.doc)["by"] == "fallback"


def interventions_in(
    snapshot: Snapshot, state: StateRow, rows: Iterable[EntryRow]
) -> Iterator[InterventionLine]:
    return (intervention_line(snapshot, state, row) for row in rows if is_intervention(row))


def intervention_line(snapshot: Snapshot, state: StateRow, row: EntryRow) -> InterventionLine:
    entry, kind = from_json(row.doc), KINDS[row.kind]
    if kind == "fallback":
        entry |= _cause_of_fallback(snapshot, row)
    entry = worded(snapshot, row.stream, entry)
    return InterventionLine(
        at=entry["at"],
        id=state.name or state.stream,
        seq=row.seq,
        kind=kind,
        actor=entry["actor"]["name"],
        actor_kind=entry["actor"]["kind"],
        via=entry["actor"]["via"],
        reason=entry["text" if kind == "interjection" else "reason"],
        detail=_detail(kind, entry),
        marks=debate_marks(state),
    )


def _cause_of_fallback(snapshot: Snapshot, row: EntryRow) -> Doc:
    """Its entry holds no actor or reason. The failure recorded with it, just before, has both."""
    failure = from_json(snapshot.reports.event(row.stream, row.seq - 1))
    data = failure["data"]
    return {"actor": failure["actor"], "reason": data["message"], "failed": data["model"]}


def _detail(kind: InterventionKind, entry: Doc) -> str:
    if kind == "fallback":
        return f"{entry['seat']}: from {entry['failed']} to {entry['model']}"
    if kind == "redaction":
        return f"texts erased: {len(entry['erased'])}"
    return f"comment by {entry['author']}" if entry.get("author") else ""
