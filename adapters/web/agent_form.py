"""The agent form: filling its fields from an agent, and turning them into a command."""

from moothall.adapters.web.form_errors import by_field
from moothall.adapters.web.forms import Form
from moothall.adapters.web.presets import PRESETS
from moothall.application.messages.agents import AddAgent, AgentView, EditAgent
from moothall.application.messages.fields import parse
from moothall.domain.agent import same_origin
from moothall.domain.errors import AlreadyExists, InvalidInput, MoothallError
from moothall.domain.values import OFFLINE, WHOLE_STORE

_FIELDS = {"name", "model", "url", "token", "timeout", "workspace"}


def fields_of(agent: AgentView) -> Form:
    provider, _, model = agent.model.partition(":")
    return Form(
        {
            "name": agent.name,
            "provider": provider,
            "model": model,
            "url": agent.url or "",
            "timeout": f"{agent.timeout:g}" if agent.timeout else "",
            "version": str(agent.version),
            "workspace": agent.workspace or WHOLE_STORE,
        }
    )


def addition(form: Form) -> AddAgent:
    command = parse(
        AddAgent, name=form["name"], workspace=form.text("workspace"), **_connection(form)
    )
    _require_token(form, command, saved_for=None)
    return command


def change(form: Form, agent: AgentView) -> EditAgent:
    """The form holds the whole agent, so a blank clears its field; but a blank token is kept.

    One who may not set a URL has no field for it, and it stays as long as the provider does.
    """
    given = _connection(form)
    keeps_url = not form.all("url") and form["provider"] == agent.model.partition(":")[0]
    command = parse(
        EditAgent,
        name=agent.stream,
        new_name=form["name"],
        expected_version=form.number("version"),
        workspace=form.text("workspace"),
        clear_url=given["url"] is None and not keeps_url,
        clear_timeout=given["timeout"] is None,
        clear_token=bool(form["clear_token"]) and given["token"] is None,
        **given,
    )
    _require_token(
        form, command, agent.url if agent.has_token and not command.clear_token else None
    )
    return command


def errors_by_field(error: MoothallError) -> dict[str, str]:
    """The message under the name of the field that it is about, or else under `form`."""
    if isinstance(error, AlreadyExists):
        return {"name": str(error)}
    named = {name.removeprefix("new_"): why for name, why in by_field(error).items()}
    return named if named.keys() & _FIELDS else {"form": str(error)}


def _connection(form: Form) -> dict[str, object]:
    timeout, model = form.number("timeout"), form.text("model")
    if form["provider"] == OFFLINE:
        return {"model": OFFLINE, "url": None, "token": None, "timeout": timeout}
    return {
        "model": f"{form['provider']}:{model}" if model else "",
        "url": form.text("url"),
        "token": form.text("token"),
        "timeout": timeout,
    }


def _require_token(form: Form, command: AddAgent | EditAgent, saved_for: str | None) -> None:
    """Require a token with a custom URL: it never gets the server's key, so turns would fail."""
    preset = PRESETS.get(form["provider"])
    if preset and preset.hosted and same_origin(command.url, preset.url):
        kept = same_origin(saved_for, command.url)
        if not (command.token or kept):
            raise InvalidInput(f"`token` is required by {preset.label}.")
