"""The form for a new debate, to which Home's ask box posts too."""

from typing import NamedTuple

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE, by_field
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.pages.debate import after_command
from moothall.adapters.web.pages.seat_form import seating_from, seating_plans
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit
from moothall.application.messages.agents import ListAgents
from moothall.application.messages.commands import Ask, OpenDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.overview import GetDefaultModel
from moothall.domain.debate.seats import is_human
from moothall.domain.errors import MoothallError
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


def model_choices(visit: Visit) -> ModelChoices:
    agents = [agent.name for agent in visit.query(ListAgents()).agents]
    configured = [] if (default := visit.query(GetDefaultModel())) == OFFLINE else [default]
    return ModelChoices(agents, [*configured, *agents, OFFLINE])


@router.page("/new", OpenDebate)
def new_debate(visit: TheVisit) -> Response:
    return _form_page(visit, Form())


@router.action("/new", OpenDebate)
def open_debate(visit: TheVisit, form: TheForm) -> Response:
    if form["draft"]:
        return _form_page(visit, form)
    try:
        _, run = visit.execute(_opening(visit, form), form.text("once"))
    except CORRECTABLE as error:
        return _form_page(visit, form, error)
    return after_command(visit, run)


def _form_page(visit: Visit, form: Form, error: MoothallError | None = None) -> Response:
    models = model_choices(visit)
    return visit.render_form(
        "new_debate.html",
        error,
        form=form,
        models=models,
        plans=seating_plans(len(models.agents)),
        errors=by_field(error) if error else {},
    )


def _opening(visit: Visit, form: Form) -> OpenDebate:
    models = model_choices(visit)
    seating = seating_from(form, form.text("model") or models.names[0], models.agents)
    people_alone = all(map(is_human, seating.seats.values()))
    by_hand = people_alone and seating.plan.by_hand
    context = form.text("context")
    return parse(
        OpenDebate if people_alone else Ask,
        topic=form["topic"],
        options=form.lines("options"),
        context=context and [context],
        files=[{"name": name, "data": data} for name, data in form.files("files")],
        language=form.text("language"),
        protocol=seating.plan.protocol,
        roles={"members": seating.members},
        seats={} if by_hand else seating.seats,
        **{"max_rounds" if by_hand else "rounds": form.number("rounds")},
        **{limit: form.number(limit) for limit in _LIMITS},
    )
