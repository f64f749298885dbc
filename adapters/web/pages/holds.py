"""Legal holds: those in force, and the forms that place and release one."""

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE, CORRECTABLE_OR_FORBIDDEN
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.jinja import debate_url
from moothall.adapters.web.pages.unreadable import DebateRouter
from moothall.adapters.web.paging import Paging
from moothall.adapters.web.routing import TheVisit, Visit, see_other
from moothall.application.messages.commands import PlaceHold, ReleaseHold
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import ListHolds
from moothall.domain.errors import MoothallError, NotFound

PAGE_SIZE = 50

router = DebateRouter()


@router.page("/holds", ListHolds)
def holds(visit: TheVisit, workspace: str = "", page: int = 1, debate: str = "") -> Response:
    """Naming a `debate` leads to the form that places a hold on it."""
    refusal = None
    if debate.strip():
        try:
            return see_other(f"/debates/{visit.debate_for(PlaceHold, debate.strip()).stream}/hold")
        except CORRECTABLE_OR_FORBIDDEN as error:
            refusal = error
    found = visit.query(parse(ListHolds, workspace=workspace or None)).holds
    paging = Paging.nearest(page, len(found), PAGE_SIZE)
    return visit.render_form(
        "oversight/holds.html",
        refusal,
        holds=found[paging.rows],
        paging=paging,
        workspace=workspace,
        named=debate,
    )


@router.page("/debates/{debate_id}/hold", PlaceHold)
def confirm_hold(visit: TheVisit, debate_id: str) -> Response:
    return _ask(visit, PlaceHold, debate_id, Form())


@router.action("/debates/{debate_id}/hold", PlaceHold)
def place(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, PlaceHold, debate_id, form)


@router.page("/debates/{debate_id}/release", ReleaseHold)
def confirm_release(visit: TheVisit, debate_id: str, hold: str = "") -> Response:
    return _ask(visit, ReleaseHold, debate_id, Form({"hold": hold}))


@router.action("/debates/{debate_id}/release", ReleaseHold)
def release(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, ReleaseHold, debate_id, form, hold=form.number("hold"))


def _do(
    visit: Visit, kind: type[PlaceHold | ReleaseHold], debate_id: str, form: Form, **fields: object
) -> Response:
    try:
        command = parse(kind, id=debate_id, reason=form["reason"], **fields)
        visit.execute(command, form.text("once"))
    except NotFound:  # there is no form to go back to, and this may say that the hold came late
        raise
    except CORRECTABLE as error:
        return _ask(visit, kind, debate_id, form, error)
    return see_other(debate_url(visit.debate(debate_id)))


def _ask(
    visit: Visit,
    kind: type[PlaceHold | ReleaseHold],
    debate_id: str,
    form: Form,
    error: MoothallError | None = None,
) -> Response:
    debate = visit.debate_for(kind, debate_id)
    return visit.render_form(
        "oversight/hold.html", error, placing=kind is PlaceHold, debate=debate, form=form
    )
