"""`moothall.v1.ReportService`: the rows that `moothall report` prints."""

from moothall.adapters.http.routing import TheHall, service
from moothall.application.messages import reports as messages
from moothall.application.messages.reports import PageOfPeriod, Period
from moothall.application.reports.reporter import page

router = service("ReportService")


@router.post("/ReportDecisions")
def decisions(hall: TheHall, query: PageOfPeriod | None = None) -> messages.DecisionReport:
    """Decisions, oldest first."""
    rows, token = page(hall.reports.decisions, query or PageOfPeriod())
    return messages.DecisionReport(rows=rows, next_page_token=token)


@router.post("/ReportInterventions")
def interventions(hall: TheHall, query: PageOfPeriod | None = None) -> messages.InterventionReport:
    """Redactions, force closes, interjections and fallbacks, oldest first."""
    rows, token = page(hall.reports.interventions, query or PageOfPeriod())
    return messages.InterventionReport(rows=rows, next_page_token=token)


@router.post("/ReportUsage")
def usage(hall: TheHall, query: Period | None = None) -> messages.UsageReport:
    """Calls, tokens, cost, latency and failures by model."""
    return messages.UsageReport(rows=list(hall.reports.usage(query or Period())))


@router.post("/ReportAgreement")
def agreement(hall: TheHall, query: Period | None = None) -> messages.AgreementReport:
    """Dissent and changed votes by seat and model."""
    return messages.AgreementReport(rows=list(hall.reports.agreement(query or Period())))
