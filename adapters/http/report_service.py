"""`moothall.v1.ReportService`: the rows that `moothall report` and `moothall evals` print."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice

from moothall.adapters.http.routing import TheClient, service
from moothall.application.app import Client
from moothall.application.messages import evaluation
from moothall.application.messages import reports as messages
from moothall.application.messages.reports import PageOfGroups, PageOfPeriod, Period

router = service("ReportService")


@router.post("/ReportDecisions")
def decisions(client: TheClient, query: PageOfPeriod | None = None) -> messages.DecisionReport:
    """Decisions, oldest first."""
    rows, token = _page(client, messages.ReportDecisions, query or PageOfPeriod())
    return messages.DecisionReport(rows=rows, next_page_token=token)


@router.post("/ReportInterventions")
def interventions(
    client: TheClient, query: PageOfPeriod | None = None
) -> messages.InterventionReport:
    """Redactions, force closes, interjections and fallbacks, oldest first."""
    rows, token = _page(client, messages.ReportInterventions, query or PageOfPeriod())
    return messages.InterventionReport(rows=rows, next_page_token=token)


@router.post("/ReportUsage")
def usage(client: TheClient, query: Period | None = None) -> messages.UsageReport:
    """Calls, tokens, cost, latency and failures by model."""
    return messages.UsageReport(
        rows=list(client.query(messages.ReportUsage(period=query or Period())))
    )


@router.post("/ReportAgreement")
def agreement(client: TheClient, query: Period | None = None) -> messages.AgreementReport:
    """Dissent and changed votes by seat and model."""
    period = query or Period()
    return messages.AgreementReport(
        rows=list(client.query(messages.ReportAgreement(period=period))),
        blind_vote=client.query(messages.CountBlindVotes(period=period)),
    )


@router.post("/ReportUsageBy")
def usage_by(client: TheClient, query: PageOfGroups) -> messages.GroupedUsageReport:
    """Usage by debate, tag or caller."""
    rows, token = _page(client, partial(messages.ReportUsageBy, by=query.by), query)
    return messages.GroupedUsageReport(rows=rows, next_page_token=token)


@router.post("/ReportTrackRecord")
def track_record(client: TheClient, query: Period | None = None) -> messages.TrackRecordReport:
    """How decisions turned out in hindsight."""
    return messages.TrackRecordReport(
        rows=list(client.query(messages.ReportTrackRecord(period=query or Period())))
    )


@router.post("/ListEvaluations")
def list_evaluations(
    client: TheClient, query: evaluation.ListEvaluations | None = None
) -> evaluation.EvaluationList:
    return client.query(query or evaluation.ListEvaluations())


@router.post("/GetEvaluation")
def get_evaluation(
    client: TheClient, query: evaluation.GetEvaluation
) -> evaluation.EvaluationReport:
    return client.query(query)


@router.post("/CompareEvaluations")
def compare_evaluations(
    client: TheClient, query: evaluation.CompareEvaluations
) -> evaluation.EvaluationComparison:
    return client.query(query)


def _page(
    client: Client, kind: Callable[..., messages.ReportLines[messages.Line]], query: PageOfPeriod
) -> tuple[list[messages.Line], str | None]:
    """Some rows, and the next page's token. New rows join at the end, so it is just a count."""
    start = int(query.page_token or 0)
    with closing(client.query(kind(period=query, skip=start))) as lines:
        rows = list(islice(lines, query.limit + 1))
    return rows[: query.limit], str(start + query.limit) if len(rows) > query.limit else None
