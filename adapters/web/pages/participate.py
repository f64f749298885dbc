"""The forms on a debate's page: taking part, steering it, giving a seat and signing off."""

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE_OR_FORBIDDEN
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.jinja import debate_url
from moothall.adapters.web.pages.debate import after_command, show
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.application.messages import commands
from moothall.application.messages.agents import EmptySeats
from moothall.application.messages.fields import parse

router = PageRouter()


@router.action("/debates/{debate_id}/turn", commands.SubmitTurn)
def take_turn(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    vote = form.text("vote")
    content = None if vote and not form.text("content") else form["content"]
    fields = {"seat": form["seat"], "vote": vote, "content": content, "phase": form.text("phase")}
    return _do(visit, form, commands.SubmitTurn, debate_id, **fields)


@router.action("/debates/{debate_id}/interject", commands.Interject)
def interject(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, form, commands.Interject, debate_id, content=form["interjection"])


@router.action("/debates/{debate_id}/pick", commands.PickSpeaker)
def pick(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, form, commands.PickSpeaker, debate_id, seat=form["speaker"])


@router.action("/debates/{debate_id}/close", commands.CloseDebate)
def close(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, form, commands.CloseDebate, debate_id, synthesis=form["synthesis"])


@router.action("/debates/{debate_id}/resume", commands.ResumeDebate)
def resume(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, form, commands.ResumeDebate, debate_id)


@router.action("/debates/{debate_id}/retry", commands.RetryTurn)
def retry(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return _do(visit, form, commands.RetryTurn, debate_id, seat=form["failed"])


@router.action("/debates/{debate_id}/seat", commands.GiveSeat)
def give_seat(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    fields = {"seat": form["given"], "owner": None if form["free"] else form["owner"].strip()}
    return _do(visit, form, commands.GiveSeat, debate_id, **fields)


@router.action("/debates/{debate_id}/sign-off", commands.SignOff)
def sign_off(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    fields = {"verdict": form["verdict"], "note": form.text("note")}
    return _do(visit, form, commands.SignOff, debate_id, **fields)


def _do(
    visit: Visit, form: Form, kind: type[commands.DebateCommand], debate_id: str, **fields: object
) -> Response:
    once = None if kind is commands.ResumeDebate else form.text("once")
    try:
        _, run = visit.execute(parse(kind, id=debate_id, **fields), once)
    except EmptySeats as refusal:
        advised = refusal.advising("Fill each under \u201cChoose another model or agent\u201d.")
        return show(visit, visit.debate(debate_id), form=form, error=advised)
    except CORRECTABLE_OR_FORBIDDEN as error:  # a seat may go to another while its speaker types
        return show(visit, visit.debate(debate_id), form=form, error=error)
    if kind is commands.SignOff:
        return see_other(f"{debate_url(visit.debate(debate_id))}#sign-off")
    return after_command(visit, run, "#now")
