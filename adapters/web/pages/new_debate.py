"""The form for a new debate, to which Home's ask box posts too."""

from fastapi import Response

from moothall.adapters.formats.intents import INTENTS
from moothall.adapters.web.debate_form import DebateForm, model_choices
from moothall.adapters.web.form_errors import CORRECTABLE_OR_FORBIDDEN, in_plain_words
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.pages.debate import after_command
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit
from moothall.adapters.web.seat_form import seating_plans
from moothall.application.messages.commands import Ask, OpenDebate
from moothall.application.messages.estimate import EstimateDebate
from moothall.domain.errors import MoothallError

router = PageRouter()


@router.page("/new", OpenDebate)
def new_debate(
    visit: TheVisit, workspace: str = "", protocol: str = "", follows: str = ""
) -> Response:
    form = Form({"workspace": workspace, "protocol": protocol, "follows": follows})
    return _form_page(visit, _read(visit, form))


@router.action("/new", OpenDebate)
def open_debate(visit: TheVisit, form: TheForm) -> Response:
    """With `draft` the form comes back, and with `estimate` only its cost; nothing starts."""
    try:
        asking = _read(visit, form)
    except CORRECTABLE_OR_FORBIDDEN as error:  # the earlier debate has gone; the words are kept
        return _form_page(visit, DebateForm(form, model_choices(visit)), error)
    if form["estimate"]:
        return visit.render("estimate.html", **_estimate(visit, asking))
    if form["draft"]:
        return _form_page(visit, asking)
    try:
        _, run = visit.execute(asking.command(), form.text("once"))
    except CORRECTABLE_OR_FORBIDDEN as error:
        return _form_page(visit, asking, error)
    return after_command(visit, run)


def _read(visit: Visit, form: Form) -> DebateForm:
    follows = form.text("follows")
    earlier = visit.debate_for(OpenDebate, follows) if follows else None
    return DebateForm(form, model_choices(visit), earlier)


def _form_page(visit: Visit, asking: DebateForm, error: MoothallError | None = None) -> Response:
    return visit.render_form(
        "new_debate.html",
        error,
        asking=asking,
        intents=INTENTS.values(),
        plans=seating_plans(len(asking.models.agents)),
        **_estimate(visit, asking),
    )


def _estimate(visit: Visit, asking: DebateForm) -> dict[str, object]:
    """There is none, and no `obstacle`, if no model would be called."""
    try:
        command = asking.provisional_command()
        estimate = visit.query(EstimateDebate(ask=command)) if isinstance(command, Ask) else None
    except CORRECTABLE_OR_FORBIDDEN as error:
        return {"estimate": None, "obstacle": in_plain_words(str(error))}
    return {"estimate": estimate, "obstacle": None}
