"""Forking a debate from one of its events, and comparing two debates."""

from fastapi import Response

from moothall.adapters.formats.comparison import parting_line, side_by_side
from moothall.adapters.web.form_errors import CORRECTABLE
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.pages.debate import after_command
from moothall.adapters.web.pages.unreadable import DebateRouter
from moothall.adapters.web.routing import TheVisit, Visit
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.diff import DiffDebates
from moothall.application.messages.fields import parse
from moothall.application.messages.past_states import GetDebateAt
from moothall.application.messages.queries import GetDebate, ListDebates
from moothall.domain.errors import InvalidInput, MoothallError, NotFound, Refused

_SUGGESTIONS = 20

router = DebateRouter()


@router.page("/debates/{debate_id}/audit/fork", ForkDebate)
def new_fork(debate_id: str, at: int, visit: TheVisit) -> Response:
    return _form(visit, debate_id, at, Form())


@router.action("/debates/{debate_id}/audit/fork", ForkDebate)
def fork(debate_id: str, at: int, visit: TheVisit, form: TheForm) -> Response:
    seats = form.paired("seat", "holder")
    try:
        command = parse(ForkDebate, id=debate_id, at=at, new_id=form.text("new_id"), seats=seats)
        _, run = visit.execute(command, form.text("once"))
    except CORRECTABLE as error:
        return _form(visit, debate_id, at, form, error)
    return after_command(visit, run)


@router.page("/debates/{debate_id}/audit/compare", DiffDebates)
def comparison(debate_id: str, visit: TheVisit, other: str = "") -> Response:
    """A fork is compared with its origin, unless another debate is named."""
    debate = visit.debate(debate_id)
    other = other.strip() or (debate.forked.origin if debate.forked else "")
    found, refusal = None, None
    try:
        if other:
            found = visit.query(DiffDebates(a=debate_id, b=parse(GetDebate, id=other).id))
    except (InvalidInput, NotFound, Refused) as error:
        refusal = error
    recent = visit.query(ListDebates(limit=_SUGGESTIONS)).debates
    return visit.render_form(
        "audit/compare.html",
        refusal,
        debate=debate,
        other=found.b.id if found else other,
        found=found,
        recent=[each for each in recent if each.stream != debate.stream],
        side_by_side=side_by_side,
        parting_line=parting_line,
    )


def _form(
    visit: Visit, debate_id: str, at: int, form: Form, error: MoothallError | None = None
) -> Response:
    deleted = visit.debate_for(ForkDebate, debate_id).deleted
    return visit.render_form(
        "audit/fork.html",
        error,
        debate=visit.query(parse(GetDebateAt, id=debate_id, at=at)),
        deleted_since=deleted,
        form=form,
    )
