"""One debate's record and verification, for the HTML dossier."""

from dataclasses import dataclass

from moothall.application.messages.audit import Verification
from moothall.application.messages.fields import DebateId
from moothall.application.messages.reports import InterventionLine
from moothall.application.messages.requests import Query
from moothall.application.messages.views import DebateView, Log


@dataclass(frozen=True)
class Dossier:
    """A part is None when damage makes it unreadable; the verification then says where."""

    id: str
    verification: Verification
    debate: DebateView | None
    interventions: list[InterventionLine] | None
    log: Log | None


class GetDossier(Query[Dossier]):
    whole_record = True

    id: DebateId
