"""The marks that say what to keep in mind about a report's row."""

from moothall.application.messages.reports import Mark
from moothall.application.ports.rows import DELETED, StateRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.documents import State
from moothall.domain.events.fields import Origin
from moothall.domain.lifecycle import Status
from moothall.domain.values import OFFLINE


def speaker_marks(model: str | None, origin: Origin) -> list[Mark]:
    if origin is Origin.IMPORTED:
        return ["imported"]
    return ["offline"] if (model, origin) == (OFFLINE, Origin.RUNNER) else []


def origin_of(snapshot: Snapshot, row: StateRow) -> str | None:
    """The id of the debate that this one was forked from."""
    origin = snapshot.state(row.origin) if row.origin else None
    return (origin and origin.name) or row.origin


def debate_marks(row: StateRow, state: State) -> list[Mark]:
    marks: dict[Mark, bool] = {
        "offline": state.offline,
        "imported": state.imported is not None,
        "forked": row.origin is not None,
        "withdrawn": state.status is Status.FORCE_CLOSED,
        "superseded": state.superseded_by is not None,
        "deleted": row.status == DELETED,
    }
    return [mark for mark, applies in marks.items() if applies]
