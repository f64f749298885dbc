"""The Retention page: what has outlived its workspace's policy, and the button that erases it."""

from fastapi import Response

from moothall.adapters.web.forms import TheForm
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import RunRetention

router = PageRouter()


@router.page("/retention", RunRetention)
def what_is_due(visit: TheVisit, workspace: str = "") -> Response:
    return _run(visit, workspace, dry_run=True)


@router.action("/retention", RunRetention)
def expire(visit: TheVisit, form: TheForm) -> Response:
    return _run(visit, form["workspace"], dry_run=not form["erase"])


def _run(visit: Visit, workspace: str, *, dry_run: bool) -> Response:
    run = visit.execute(parse(RunRetention, workspace=workspace or None, dry_run=dry_run))
    return visit.render("oversight/retention.html", run=run, workspace=workspace)
