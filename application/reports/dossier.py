"""All that a dossier says of one debate, with the result of verifying it."""

from collections.abc import Callable
from typing import TypeVar

from moothall.application.audit.verify import Auditor
from moothall.application.messages.audit import Verify
from moothall.application.messages.dossier import Dossier
from moothall.application.messages.queries import GetDebate, GetLog
from moothall.application.read_models.queries import Queries
from moothall.application.reports.reporter import Reporter
from moothall.domain.errors import Conflict, Damaged, NotFound

_TRIES = 5

Part = TypeVar("Part")


def compile_dossier(
    auditor: Auditor, queries: Queries, reports: Reporter, debate_id: str
) -> Dossier:
    """Read again if the debate moved on meanwhile: what is shown must be what was verified."""
    for _ in range(_TRIES):
        dossier = _read(auditor, queries, reports, debate_id)
        verified, log = dossier.verification, dossier.log
        if not verified.ok or (log and len(log.events) == verified.events):
            return dossier
    raise Conflict("The debate kept changing while it was read; export it when its run has ended.")


def _read(auditor: Auditor, queries: Queries, reports: Reporter, debate_id: str) -> Dossier:
    verification = auditor.verify(Verify(id=debate_id))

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
        part(lambda: queries.debate(GetDebate(id=debate_id))),
        part(lambda: reports.interventions_in(debate_id)),
        part(lambda: queries.log(GetLog(id=debate_id))),  # last, so it shows any change
    )
