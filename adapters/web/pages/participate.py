"""The forms on a debate's page: taking part, steering it, and judging it afterwards."""

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE_OR_FORBIDDEN
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.pages.debate import after_command, show
from moothall.adapters.web.pages.unreadable import DebateRouter
from moothall.adapters.web.routing import TheVisit, Visit
from moothall.adapters.web.turn_form import turn_from
from moothall.application.messages import commands
from moothall.application.messages.agents import EmptySeats
from moothall.application.messages.fields import parse
from moothall.domain.errors import Damaged, InvalidInput, MoothallError

# A seat may go to another while its speaker types, and what is damaged may be an agent's token.
_SHOWN_WITH_THE_FORM = (*CORRECTABLE_OR_FORBIDDEN, Damaged)

router = DebateRouter()


@router.action("/debates/{debate_id}/turn", commands.SubmitTurn)
def take_turn(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    try:
        fields = turn_from(form, visit.debate(debate_id))
    except InvalidInput as error:
        return _refused(visit, debate_id, form, error)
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
    seats, every = form.paired("seat", "holder"), form.text("every")
    models = [every] if every else []
    return _do(visit, form, commands.ResumeDebate, debate_id, seats=seats, models=models)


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


@router.action("/debates/{debate_id}/hindsight", commands.RecordHindsight)
def hindsight(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    fields = {"verdict": form["turned_out"], "note": form.text("lesson")}
    return _do(visit, form, commands.RecordHindsight, debate_id, **fields)


def _do(
    visit: Visit, form: Form, kind: type[commands.DebateCommand], debate_id: str, **fields: object
) -> Response:
    once = None if kind is commands.ResumeDebate else form.text("once")
    try:
        _, run = visit.execute(parse(kind, id=debate_id, **fields), once)
    except EmptySeats as error:
        advised = error.advising("Choose another agent or a model.")
        return _refused(visit, debate_id, form, advised.about(f"seats {next(iter(error.agents))}"))
    except _SHOWN_WITH_THE_FORM as error:
        return _refused(visit, debate_id, form, error)
    sent = visit.request.url.path.rpartition("/")[2]
    return after_command(visit, run, sent)


def _refused(visit: Visit, debate_id: str, form: Form, error: MoothallError) -> Response:
    return show(visit, visit.debate(debate_id), form=form, error=error)
