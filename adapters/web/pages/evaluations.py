"""The Evaluations pages: the list, one report with its plot, and two compared."""

from typing import Literal

from fastapi import Response

from moothall.adapters.formats import evaluation_tables as tables
from moothall.adapters.web.accuracy_plot import accuracy_plot
from moothall.adapters.web.downloads import attachment
from moothall.adapters.web.paging import Paging
from moothall.adapters.web.routing import PageRouter, TheVisit
from moothall.application.messages.evaluation import (
    CompareEvaluations,
    GetEvaluation,
    ListEvaluations,
)
from moothall.application.messages.fields import parse

PAGE_SIZE = 50

router = PageRouter()


@router.page("/evaluations", ListEvaluations)
def listing(visit: TheVisit) -> Response:
    found = visit.query(ListEvaluations()).evaluations
    choices = [(each.id, each.name) for each in found]
    return visit.render("evaluations/list.html", evaluations=found, choices=choices, tables=tables)


@router.page("/evaluations/compare", CompareEvaluations)
def compare(visit: TheVisit, first: str = "", second: str = "") -> Response:
    compared = visit.query(parse(CompareEvaluations, first=first, second=second))
    return visit.render("evaluations/compare.html", compared=compared, tables=tables)


@router.page("/evaluations/{name}", GetEvaluation)
def report(visit: TheVisit, name: str, page: int = 1) -> Response:
    found = visit.query(parse(GetEvaluation, name=name))
    paging = Paging.nearest(page, len(found.debates), PAGE_SIZE)
    plot = accuracy_plot(found)
    return visit.render(
        "evaluations/report.html", report=found, plot=plot, paging=paging, tables=tables
    )


@router.page("/evaluations/{name}/csv", GetEvaluation)
def as_csv(visit: TheVisit, name: str, of: Literal["set-ups", "questions"] = "set-ups") -> Response:
    found = visit.query(parse(GetEvaluation, name=name))
    lines = tables.questions_csv(found) if of == "questions" else tables.set_ups_csv(found)
    return Response("".join(lines), 200, attachment(f"{found.name}-{of}.csv"), "text/csv")
