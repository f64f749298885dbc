"""The forms on a debate's page: speaking, interjecting, picking, closing, resuming, retrying."""

import asyncio

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.jinja import debate_url
from moothall.adapters.web.pages.debate import show
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.application.messages import commands
from moothall.application.messages.fields import parse
from moothall.domain.errors import MoothallError, Refused
from moothall.domain.lifecycle import UNFINISHED

router = PageRouter()


@router.action("/debates/{debate_id}/turn", commands.SubmitTurn)
async def take_turn(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    content = "\n\n".join(filter(None, (form.text("vote"), form["content"])))
    fields = {"seat": form["seat"], "content": content, "phase": form.text("phase")}
    return await _do(visit, form, commands.SubmitTurn, debate_id, **fields)


@router.action("/debates/{debate_id}/interject", commands.Interject)
async def interject(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return await _do(visit, form, commands.Interject, debate_id, content=form["interjection"])


@router.action("/debates/{debate_id}/pick", commands.PickSpeaker)
async def pick(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return await _do(visit, form, commands.PickSpeaker, debate_id, seat=form["speaker"])


@router.action("/debates/{debate_id}/close", commands.CloseDebate)
async def close(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return await _do(visit, form, commands.CloseDebate, debate_id, synthesis=form["synthesis"])


@router.action("/debates/{debate_id}/resume", commands.ResumeDebate)
async def resume(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return await _do(visit, form, commands.ResumeDebate, debate_id)


@router.action("/debates/{debate_id}/retry", commands.RetryTurn)
async def retry(visit: TheVisit, debate_id: str, form: TheForm) -> Response:
    return await _do(visit, form, commands.RetryTurn, debate_id, seat=form["failed"])


async def _do(
    visit: Visit, form: Form, kind: type[commands.DebateCommand], debate_id: str, **fields: object
) -> Response:
    try:
        command = parse(kind, id=debate_id, **fields)
        if isinstance(command, commands.ResumeDebate):
            run = await visit.hall.runner.start(command, visit.caller)
        else:
            caller = form.sent_once(visit.caller)
            _, run = await visit.hall.runner.execute(command, caller)
    except CORRECTABLE as error:
        return await asyncio.to_thread(_refused, visit, debate_id, form, error)
    if run.hindrance:  # what was typed is on record, so the form comes back empty
        return await asyncio.to_thread(_refused, visit, debate_id, Form(), Refused(run.hindrance))
    debate = await asyncio.to_thread(visit.debate, debate_id)
    return see_other(debate_url(debate) + ("#now" if debate.status in UNFINISHED else ""))


def _refused(visit: Visit, debate_id: str, form: Form, error: MoothallError) -> Response:
    return show(visit, visit.debate(debate_id), form=form, error=error)
