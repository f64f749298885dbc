"""What every report asks of a row: its words, its marks, and whether it counts."""

from typing import Any

from pydantic_core import from_json

from moothall.application.messages.reports import Mark
from moothall.application.ports.rows import DELETED, StateRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.projection import Doc
from moothall.application.read_models.view_builder import commitments_in, in_words
from moothall.domain.events import TextsRedacted
from moothall.domain.events.fields import Origin, Outcome
from moothall.domain.lifecycle import Status
from moothall.domain.values import OFFLINE

Speaker = tuple[str, Origin]
"""A model's name, empty if none was given, and how its words arrived."""

# Any other origin is a copy, which is counted in the debate that it was copied from.
_FIRST_HAND = (Origin.RUNNER, Origin.SUBMITTED, Origin.IMPORTED)


def speaker_of(entry: Doc) -> Speaker | None:
    """None for a contribution that this debate did not itself obtain."""
    if entry["origin"] not in _FIRST_HAND:
        return None
    return entry["model"] or "", Origin(entry["origin"])


def outcome_of(decision: Doc) -> Outcome | int | None:
    outcome: str | int | None = decision["outcome"]
    return Outcome(outcome) if isinstance(outcome, str) else outcome


def speaker_marks(model: str, origin: Origin) -> list[Mark]:
    if origin is Origin.IMPORTED:
        return ["imported"]
    return ["offline"] if (model, origin) == (OFFLINE, Origin.RUNNER) else []


def debate_marks(row: StateRow) -> list[Mark]:
    state = from_json(row.doc)
    marks: dict[Mark, bool] = {
        "offline": state["offline"],
        "imported": "imported" in state,
        "withdrawn": state["status"] == Status.FORCE_CLOSED,
        "deleted": row.status == DELETED,
    }
    return [mark for mark, applies in marks.items() if applies]


def worded(snapshot: Snapshot, stream: str, doc: Any) -> Any:
    """A text reads as erased only if a redaction says so; otherwise it reads as missing."""
    wanted = set(commitments_in(doc))
    bodies = snapshot.texts(stream, wanted)
    erased: set[str] = set()
    if len(bodies) < len(wanted):
        for row in snapshot.reports.entries([TextsRedacted.type], stream=stream):
            erased |= wanted.intersection(from_json(row.doc)["erased"])
    return in_words(doc, bodies, erased)
