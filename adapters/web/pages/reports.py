"""The Reports page: each report as a chart and a table, and as CSV."""

from collections.abc import Callable, Generator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from fastapi import Response

from moothall.adapters.formats.report_layouts import (
    LAYOUTS,
    Layout,
    Report,
    blind_votes_line,
    usage_layout,
)
from moothall.adapters.formats.tables import csv_pieces
from moothall.adapters.web.charts import Ranking, agreement_rankings, over_time, usage_rankings
from moothall.adapters.web.downloads import StreamedFile
from moothall.adapters.web.jinja import url_with
from moothall.adapters.web.paging import Paging
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit
from moothall.application.messages.fields import parse
from moothall.application.messages.reports import (
    AgreementLine,
    CountBlindVotes,
    CountDecisions,
    CountInterventions,
    Grouping,
    Period,
    UsageLine,
)
from moothall.domain.errors import InvalidInput

PAGE_SIZE = 25
_LINES_AT_ONCE = 500

_BY_DAY: dict[Report, type[CountDecisions | CountInterventions]] = {
    Report.DECISIONS: CountDecisions,
    Report.INTERVENTIONS: CountInterventions,
}
_KINDS = {
    Report.DECISIONS: (
        "go",
        "iterate",
        "stop",
        "answered",
        "option",
        "synthesis",
        "stalemate",
        "withdrawn",
    ),
    Report.INTERVENTIONS: ("interjection", "fallback", "force_close", "redaction"),
}
_RANKINGS: dict[type, Callable[[Any], list[Ranking]]] = {
    UsageLine: usage_rankings,
    AgreementLine: agreement_rankings,
}

router = PageRouter()


@router.page("/reports", Period)
def reports(
    visit: TheVisit,
    report: Report = Report.DECISIONS,
    since: str = "",
    until: str = "",
    page: int = 1,
    by: Grouping | None = None,
    workspace: str = "",
) -> Response:
    chosen = {"report": report, "since": since, "until": until, "by": by, "workspace": workspace}

    def link(path: str = "/reports", **changes: object) -> str:
        return url_with(path, chosen, **changes)

    today = datetime.now(UTC).date()
    frame = {
        **chosen,
        "reports": list(Report),
        "link": link,
        "groupings": list(Grouping),
        "recent": {days: str(today - timedelta(days - 1)) for days in (7, 30)},
    }
    try:
        period = _period(since, until, workspace)
    except InvalidInput as error:
        return visit.render_form("reports/frame.html", error, total=0, **frame)
    if report in _BY_DAY:
        found = _newest_first(visit, report, period, page)
    else:
        found = _added_up(visit, _layout(report, by), period, page)
    if report is Report.AGREEMENT:
        found["blind_votes"] = blind_votes_line(visit.query(CountBlindVotes(period=period)))
    return visit.render_form(f"reports/{report}.html", None, **frame, **found)


@router.page("/reports/csv", Period)
def as_csv(
    visit: TheVisit,
    report: Report = Report.DECISIONS,
    since: str = "",
    until: str = "",
    by: Grouping | None = None,
    workspace: str = "",
) -> Response:
    period, layout = _period(since, until, workspace), _layout(report, by)

    def chunks() -> Generator[str, None, None]:
        with closing(visit.query(layout.query(period=period))) as rows:
            lines = csv_pieces(layout.line.model_fields, rows)
            while chunk := "".join(islice(lines, _LINES_AT_ONCE)):
                yield chunk

    return StreamedFile(chunks(), "text/csv", f"{report}.csv")


def _period(since: str, until: str, workspace: str) -> Period:
    return parse(Period, since=since or None, until=until or None, workspace=workspace or None)


def _layout(report: Report, by: Grouping | None) -> Layout:
    return usage_layout(by) if by and report is Report.USAGE else LAYOUTS[report]


def _newest_first(visit: Visit, report: Report, period: Period, page: int) -> dict[str, Any]:
    """A report is read oldest first, so pages are counted back from its end."""
    counts = visit.query(_BY_DAY[report](period=period))
    if not (total := counts.total()):
        return {"total": 0}
    paging = Paging.nearest(page, total, PAGE_SIZE)
    start, end = max(total - paging.rows.stop, 0), total - paging.rows.start
    with closing(visit.query(LAYOUTS[report].query(period=period, skip=start))) as lines:
        rows = list(islice(lines, end - start))
    chart = over_time(counts, _KINDS[report])
    return {"total": total, "paging": paging, "rows": rows[::-1], "chart": chart}


def _added_up(visit: Visit, layout: Layout, period: Period, page: int) -> dict[str, Any]:
    rows = list(visit.query(layout.query(period=period)))
    paging = Paging.nearest(page, len(rows), PAGE_SIZE)
    rank = _RANKINGS.get(layout.line)
    shown = {"total": len(rows), "paging": paging, "rows": map(layout.cells, rows[paging.rows])}
    return {**shown, "layout": layout, "rankings": rank(rows) if rank else []}
