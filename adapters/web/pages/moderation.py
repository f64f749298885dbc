"""Stopping, deleting and redacting. None can be undone, so each has a page that asks first."""

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.jinja import debate_url
from moothall.adapters.web.pages.unreadable import DebateRouter
from moothall.adapters.web.routing import TheVisit, Visit, see_other
from moothall.adapters.web.transcript import item_at, page_holding
from moothall.application.messages.commands import DeleteDebate, ForceClose, Redact
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import ListHolds
from moothall.application.messages.views import DebateView, Receipt
from moothall.domain.errors import MoothallError
from moothall.domain.lifecycle import UNFINISHED

_NO_REASON = "No reason was given."

router = DebateRouter()


@router.page("/debates/{debate_id}/stop", ForceClose)
def confirm_stop(visit: TheVisit, debate_id: str) -> Response:
    return _ask(visit, "stop", visit.debate_for(ForceClose, debate_id), Form())


@router.action("/debates/{debate_id}/stop", ForceClose)
def stop(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    reason = form.text("reason") or _NO_REASON
    try:
        command = parse(ForceClose, id=debate_id, reason=reason, only_if=UNFINISHED)
        visit.execute(command)
        return see_other(debate_url(visit.debate(debate_id)))
    except CORRECTABLE as error:
        return _ask(visit, "stop", visit.debate(debate_id), form, error)


@router.page("/debates/{debate_id}/delete", DeleteDebate)
def confirm_delete(visit: TheVisit, debate_id: str) -> Response:
    return _ask(visit, "delete", visit.debate_for(DeleteDebate, debate_id), Form())


@router.action("/debates/{debate_id}/delete", DeleteDebate)
def delete(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    debate, reason = visit.debate(debate_id), form.text("reason") or _NO_REASON
    try:
        command = parse(DeleteDebate, id=debate.stream, reason=reason)
        receipt, _ = visit.execute(command, _once(form))
    except CORRECTABLE as error:
        return _ask(visit, "delete", debate, form, error)
    return _erased(visit, receipt, None, {"section": "all", "reason": reason})


@router.page("/debates/{debate_id}/redact", Redact)
def confirm_redact(visit: TheVisit, debate_id: str, event: str = "") -> Response:
    return _ask(visit, "redact", visit.debate_for(Redact, debate_id), Form({"event": event}))


@router.action("/debates/{debate_id}/redact", Redact)
def redact(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    debate, section = visit.debate(debate_id), form.text("section")
    target = {"all": True} if section == "all" else {"section": section}
    try:
        command = parse(
            Redact,
            id=debate.stream,
            reason=form["reason"],
            event=form.number("event"),
            forks=bool(form["forks"]),
            **target,
        )
        receipt, _ = visit.execute(command, _once(form))
    except CORRECTABLE as error:
        return _ask(visit, "redact", debate, form, error)
    back = f"/debates/{debate.stream}"  # its readable id may be gone
    if command.event:
        back += f"?page={page_holding(debate, command.event)}#event-{command.event}"
    again = {name: form[name] for name in ("section", "event", "reason")}
    return _erased(visit, receipt, back, again)


def _once(form: Form) -> str | None:
    """It names the target: an erased request cannot be compared, so another would pass for it."""
    once = form.text("once")
    return once and "/".join([once, form["section"], form["event"]])


def _erased(visit: Visit, receipt: Receipt, back: str | None, again: dict[str, str]) -> Response:
    """`again` is the form that would erase the same in the forks."""
    held = {hold.stream for hold in visit.query(ListHolds()).holds} if receipt.forks else set()
    return visit.render("erased.html", receipt=receipt, back=back, again=again, held=held)


def _ask(
    visit: Visit, action: str, debate: DebateView, form: Form, error: MoothallError | None = None
) -> Response:
    return visit.render_form(
        "confirm.html",
        error,
        action=action,
        debate=debate,
        item=item_at(debate, form.number("event")) if form["event"] else None,
        form=form,
    )
