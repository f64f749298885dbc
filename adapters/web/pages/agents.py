"""The Agents page and its forms. Tokens can be entered, but are never shown."""

import asyncio
from typing import Literal

from fastapi import Response

from moothall.adapters.web import agent_form
from moothall.adapters.web.form_errors import CORRECTABLE
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.paging import Paging, page_of_row
from moothall.adapters.web.presets import PRESETS
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.application.messages import agents as messages
from moothall.application.messages.agents import AgentReceipt, AgentView
from moothall.application.messages.fields import parse
from moothall.domain.errors import Conflict, MoothallError, NotFound
from moothall.domain.scopes import Scope

PAGE_SIZE = 24

Done = Literal["added", "saved", "dropped", "deleted"]

_CHANGED_MEANWHILE = "Someone changed this agent after you opened it. Save again to replace that."
_NO_SUCH_AGENT = "There is no such agent. It may have been deleted."

router = PageRouter()


@router.page("/agents", messages.ListAgents)
def agents(
    visit: TheVisit, page: int = 1, done: Done | None = None, of: str = "", workspace: str = ""
) -> Response:
    return _cards(visit, page, of, workspace, done=done)


@router.page("/agents/new", messages.AddAgent)
def new_agent(visit: TheVisit) -> Response:
    name, preset = next(iter(PRESETS.items()))
    return _form(visit, Form({"provider": name, "url": preset.url}))


@router.action("/agents/new", messages.AddAgent)
def add(visit: TheVisit, form: TheForm) -> Response:
    try:
        return _show(visit.execute(agent_form.addition(form), agent_form.once(form)), "added")
    except CORRECTABLE as error:
        return _form(visit, form, error=error)


@router.page("/agents/{stream}/edit", messages.EditAgent)
def edit_agent(stream: str, visit: TheVisit, copied: bool = False) -> Response:
    agent = _find(visit, stream)
    return _form(visit, agent_form.fields_of(agent), agent, copied=copied)


@router.action("/agents/{stream}/edit", messages.EditAgent)
def edit(stream: str, visit: TheVisit, form: TheForm) -> Response:
    agent = _find(visit, stream)
    try:
        saved = visit.execute(agent_form.change(form, agent), agent_form.once(form))
    except Conflict:
        return _form(visit, form, agent, Conflict(_CHANGED_MEANWHILE), version=agent.version)
    except CORRECTABLE as error:
        return _form(visit, form, agent, error)
    return _show(saved, "dropped" if saved.token_dropped else "saved")


@router.action("/agents/{stream}/duplicate", messages.DuplicateAgent)
def duplicate(stream: str, visit: TheVisit, form: TheForm) -> Response:
    command = messages.DuplicateAgent(name=_find(visit, stream).stream)
    copy = visit.execute(command, form.text("once"))
    return see_other(f"/agents/{copy.stream}/edit?copied=true")


@router.page("/agents/{stream}/delete", messages.RemoveAgent)
def confirm_deletion(stream: str, visit: TheVisit) -> Response:
    agent = _find(visit, stream)
    held = visit.query(messages.FindSeatsHeld(name=agent.stream))
    return visit.render("agents/delete.html", agent=agent, held=held)


@router.action("/agents/{stream}/delete", messages.RemoveAgent)
def delete(stream: str, visit: TheVisit, form: TheForm) -> Response:
    try:
        visit.execute(parse(messages.RemoveAgent, name=stream), form.text("once"))
    except NotFound:
        raise NotFound(_NO_SUCH_AGENT) from None
    return see_other("/agents?done=deleted")


@router.action("/agents/{stream}/test", messages.PingAgent)
async def test_connection(stream: str, visit: TheVisit) -> Response:
    agent = await asyncio.to_thread(_find, visit, stream)
    ping, cause = None, None
    try:
        ping = await visit.client.execute(messages.PingAgent(name=agent.stream))
    except MoothallError as error:  # such as a token that cannot be decrypted
        cause = str(error)
    return await asyncio.to_thread(_cards, visit, 1, stream, ping=ping, cause=cause)


def _all(visit: Visit) -> list[AgentView]:
    return visit.query(messages.ListAgents()).agents


def _find(visit: Visit, stream: str) -> AgentView:
    """One that the caller may manage."""
    if agent := next((agent for agent in _all(visit) if agent.stream == stream), None):
        if agent.workspace is None:
            visit.caller.require_store_wide(Scope.ADMIN, "An agent that every workspace shares")
        visit.caller.require(messages.EditAgent, agent.workspace)
        return agent
    raise NotFound(_NO_SUCH_AGENT)


def _show(agent: AgentReceipt, done: Done) -> Response:
    return see_other(f"/agents?done={done}&of={agent.stream}")


def _cards(visit: Visit, page: int, of: str, workspace: str = "", **news: object) -> Response:
    """The list of agents, at the page that holds the agent `of` if there is one."""
    every = [a for a in _all(visit) if not workspace or a.workspace in (None, workspace)]
    place = next((i for i, agent in enumerate(every) if agent.stream == of), None)
    wanted = page if place is None else page_of_row(place, PAGE_SIZE)
    paging = Paging.nearest(wanted, len(every), PAGE_SIZE)
    return visit.render(
        "agents/list.html",
        agents=every[paging.rows],
        subject=None if place is None else every[place],
        paging=paging,
        workspace=workspace,
        presets=PRESETS,
        **{"done": None, "ping": None, "cause": None} | news,
    )


def _form(
    visit: Visit,
    form: Form,
    agent: AgentView | None = None,
    error: MoothallError | None = None,
    *,
    copied: bool = False,
    version: int | None = None,
) -> Response:
    return visit.render_form(
        "agents/form.html",
        error,
        form=form,
        agent=agent,
        token_again=agent_form.lost_its_token(form),
        copied=copied,
        version=version or form["version"],
        presets=PRESETS,
    )
