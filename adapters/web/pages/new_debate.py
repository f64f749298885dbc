"""The form for a new debate, to which Home's ask box posts too."""

import asyncio
from typing import NamedTuple

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE, by_field
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.pages.seat_form import seating_from, seating_plans
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.application.messages.agents import ListAgents
from moothall.application.messages.commands import Ask, OpenDebate
from moothall.application.messages.fields import parse
from moothall.application.services import Services
from moothall.domain.debate.seats import is_human
from moothall.domain.errors import MoothallError
from moothall.domain.protocols.catalogue import can_be_driven_by_hand
from moothall.domain.values import OFFLINE

_LIMITS = ("max_chars", "max_turns", "max_tokens", "max_seconds", "max_cost")

router = PageRouter()


class ModelChoices(NamedTuple):
    agents: list[str]
    names: list[str]
    """The agents and models on offer, the likeliest first."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(name, name) for name in self.names]


def model_choices(hall: Services) -> ModelChoices:
    agents = [agent.name for agent in hall.agents.list(ListAgents()).agents]
    configured = [] if hall.overviews.default_model == OFFLINE else [hall.overviews.default_model]
    return ModelChoices(agents, [*configured, *agents, OFFLINE])


@router.page("/new", OpenDebate)
def new_debate(visit: TheVisit) -> Response:
    return _form_page(visit, Form())


@router.action("/new", OpenDebate)
async def convene(visit: TheVisit, form: TheForm) -> Response:
    if form["draft"]:
        return await asyncio.to_thread(_form_page, visit, form)
    try:
        command = await asyncio.to_thread(_opening, visit.hall, form)
        receipt, _ = await visit.hall.runner.execute(command, form.sent_once(visit.caller))
    except CORRECTABLE as error:
        return await asyncio.to_thread(_form_page, visit, form, error)
    return see_other(f"/debates/{receipt.id}")


def _form_page(visit: Visit, form: Form, error: MoothallError | None = None) -> Response:
    models = model_choices(visit.hall)
    return visit.render_form(
        "new_debate.html",
        error,
        form=form,
        models=models,
        plans=seating_plans(len(models.agents)),
        errors=by_field(error) if error else {},
    )


def _opening(hall: Services, form: Form) -> OpenDebate:
    models = model_choices(hall)
    seating = seating_from(form, form.text("model") or models.names[0], models.agents)
    people_alone = all(map(is_human, seating.seats.values()))
    by_hand = people_alone and can_be_driven_by_hand(seating.protocol)
    context = form.text("context")
    return parse(
        OpenDebate if people_alone else Ask,
        topic=form["topic"],
        options=form.lines("options"),
        context=context and [context],
        language=form.text("language"),
        protocol=seating.protocol,
        roles={"members": seating.members},
        seats={} if by_hand else seating.seats,
        **{"max_rounds" if by_hand else "rounds": form.number("rounds")},
        **{limit: form.number(limit) for limit in _LIMITS},
    )
