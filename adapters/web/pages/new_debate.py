"""The form for a new debate, to which Home's ask box posts too."""

from typing import NamedTuple

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE_OR_FORBIDDEN, by_field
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
    confined: dict[str, str]
    """The workspace of each agent that is not shared."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [
            (name, f"{name} ({self.confined[name]})" if name in self.confined else name)
            for name in self.names
        ]

    def likeliest_in(self, workspace: str | None) -> str:
        """With None the caller has only one workspace to write in, so any on offer will do."""
        return next(
            name for name in self.names if workspace in (None, self.confined.get(name, workspace))
        )


def model_choices(visit: Visit) -> ModelChoices:
    every = visit.query(ListAgents()).agents
    usable = [a for a in every if not a.workspace or visit.caller.may(OpenDebate, a.workspace)]
    agents = [agent.name for agent in sorted(usable, key=lambda agent: bool(agent.workspace))]
    confined = {agent.name: agent.workspace for agent in usable if agent.workspace}
    configured = [] if (default := visit.query(GetDefaultModel())) == OFFLINE else [default]
    return ModelChoices(agents, [*configured, *agents, OFFLINE], confined)


@router.page("/new", OpenDebate)
def new_debate(visit: TheVisit, workspace: str = "") -> Response:
    return _form_page(visit, Form({"workspace": workspace}))


@router.action("/new", OpenDebate)
def open_debate(visit: TheVisit, form: TheForm) -> Response:
    if form["draft"]:
        return _form_page(visit, form)
    try:
        _, run = visit.execute(_opening(visit, form), form.text("once"))
    except CORRECTABLE_OR_FORBIDDEN as error:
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
    models, workspace = model_choices(visit), form.text("workspace")
    seating = seating_from(
        form, form.text("model") or models.likeliest_in(workspace), models.agents
    )
    people_alone = all(map(is_human, seating.seats.values()))
    by_hand = people_alone and seating.plan.by_hand
    context = form.text("context")
    return parse(
        OpenDebate if people_alone else Ask,
        topic=form["topic"],
        workspace=workspace,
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
