"""All that a dossier says of one debate, with the result of verifying it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from moothall.application.audit.auditor import Verification, Verify
from moothall.application.hall import Hall
from moothall.application.queries import GetDebate, GetLog
from moothall.application.reports.messages import InterventionLine
from moothall.application.views import DebateView, Log
from moothall.domain.errors import Conflict, Damaged, NotFound

_TRIES = 5

Part = TypeVar("Part")


@dataclass(frozen=True)
class Dossier:
    """A part is None when damage makes it unreadable; the verification then says where."""

    id: str
    verification: Verification
    debate: DebateView | None
    interventions: list[InterventionLine] | None
    log: Log | None


def compile_dossier(hall: Hall, debate_id: str) -> Dossier:
    """Read again if the debate moved on meanwhile: what is shown must be what was verified."""
    for _ in range(_TRIES):
        dossier = _read(hall, debate_id)
        verified, log = dossier.verification, dossier.log
        if not verified.ok or (log and len(log.events) == verified.events):
            return dossier
    raise Conflict("The debate kept changing while it was read; export it when its run has ended.")


def _read(hall: Hall, debate_id: str) -> Dossier:
    verification = hall.auditor.verify(Verify(id=debate_id))

    def part(read: Callable[[], Part]) -> Part | None:
        try:
            return read()
        except (Damaged, NotFound):
            if verification.ok:
                raise
            return None

    return Dossier(
        debate_id,
        verification,
        part(lambda: hall.queries.debate(GetDebate(id=debate_id))),
        part(lambda: hall.reports.interventions_in(debate_id)),
        part(lambda: hall.queries.log(GetLog(id=debate_id))),  # last, so it shows any change
    )
