"""The People page. A name is always posted, so that it is in no URL, history or access log."""

from fastapi import Response

from moothall.adapters.web.downloads import attachment
from moothall.adapters.web.form_errors import CORRECTABLE
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.paging import Paging
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit
from moothall.application.messages.fields import parse
from moothall.application.messages.people import (
    EndSessions,
    ErasePerson,
    ExportPerson,
    ListPeople,
    SessionsEnded,
)
from moothall.domain.errors import MoothallError

PAGE_SIZE = 50

router = PageRouter()


@router.page("/people", ListPeople)
def people(visit: TheVisit, page: int = 1) -> Response:
    return _list(visit, Form(), page=page)


@router.action("/people/sign-out", EndSessions)
def sign_out(visit: TheVisit, form: TheForm) -> Response:
    try:
        ended = visit.execute(parse(EndSessions, name=form["name"]))
    except CORRECTABLE as error:
        return _list(visit, Form(), error)
    return _list(visit, Form(), ended=ended)


@router.action("/people/export", ExportPerson)
def export(visit: TheVisit, form: TheForm) -> Response:
    try:
        record = visit.query(parse(ExportPerson, **_names(form)))
    except CORRECTABLE as error:
        return _list(visit, form, error)
    content = f"{record.model_dump_json(indent=2)}\n"
    return Response(content, headers=attachment("person.json"), media_type="application/json")


@router.action("/people/erase", ErasePerson)
def erase(visit: TheVisit, form: TheForm) -> Response:
    """It shows what would go, until the form says `erase`."""
    refusal = None
    if form["erase"]:
        try:
            return _erasure(visit, form, erase=True, reason=form.text("reason"))
        except CORRECTABLE as error:
            refusal = error
    try:
        return _erasure(visit, form, refusal)
    except CORRECTABLE as error:
        return _list(visit, form, error)


def _names(form: Form) -> dict[str, object]:
    return {"name": form["name"].strip(), "also": [name.strip() for name in form.lines("also")]}


def _erasure(
    visit: Visit, form: Form, error: MoothallError | None = None, **fields: object
) -> Response:
    erasure = visit.execute(parse(ErasePerson, **_names(form), **fields))
    return visit.render_form("oversight/erase_person.html", error, erasure=erasure, form=form)


def _list(
    visit: Visit,
    form: Form,
    error: MoothallError | None = None,
    *,
    page: int = 1,
    ended: SessionsEnded | None = None,
) -> Response:
    every = sorted(visit.query(ListPeople()).people, key=lambda person: person.name.casefold())
    paging = Paging.nearest(page, len(every), PAGE_SIZE)
    return visit.render_form(
        "oversight/people.html",
        error,
        people=every[paging.rows],
        paging=paging,
        form=form,
        ended=ended,
    )
