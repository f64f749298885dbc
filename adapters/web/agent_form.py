"""The agent form: filling its fields from an agent, and turning them into a command."""

from urllib.parse import urlsplit

from moothall.adapters.web.forms import Form
from moothall.adapters.web.presets import PRESETS, Preset
from moothall.application.idempotency import digest_of
from moothall.application.messages.agents import AddAgent, AgentView, EditAgent
from moothall.application.messages.fields import parse
from moothall.domain.agent import same_origin
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import provider_of
from moothall.domain.values import OFFLINE, WHOLE_STORE

_FIELDS = ("name", "workspace", "provider", "model", "url", "token", "clear_token", "timeout")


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
    if not command.token:
        _refuse_missing_token(form, command.url, saved_for=None)
    return command


def change(form: Form, agent: AgentView) -> EditAgent:
    """The form holds the whole agent, so a blank clears its field; but a blank token is kept.

    One who may not set a URL has no field for it, and it stays as long as the provider does.
    """
    given = _connection(form)
    was = form["url_for"] or provider_of(agent.model)  # a second click finds the agent changed
    keeps_url = not form.all("url") and form["provider"] == was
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
    if not command.token:
        saved_for = agent.url if agent.has_token and not command.clear_token else None
        _refuse_missing_token(form, agent.url if keeps_url else command.url, saved_for)
    return command


def once(form: Form) -> str | None:
    """The idempotency key of these very values, since a command is matched without its token.

    A form that is gone back to and altered is thus a new request. Its own key is random and never
    stored, so this one gives no way to guess the token.
    """
    return form.text("once") and digest_of(form["once"], *(form[name] for name in _FIELDS))


def lost_its_token(form: Form) -> bool:
    """Whether a token was typed into this form, which comes back without it when it is refused."""
    return bool(form.text("token") or form["token_again"])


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


def _refuse_missing_token(form: Form, url: str | None, saved_for: str | None) -> None:
    """An agent with a URL never gets the server's key, so a hosted provider would refuse it."""
    if form["token_again"] and not form["no_new_token"] and form["provider"] != OFFLINE:
        raise InvalidInput("Type the token again, or tick the box under it.").about("token")
    if url and (preset := _hosted_at(url)) and not same_origin(saved_for, url):
        raise InvalidInput(f"`token` is required by {preset.label}.")


def _hosted_at(url: str) -> Preset | None:
    """By the host alone, in any spelling. None for a malformed URL, which is refused as that."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        host, _ = (parts.hostname or "").encode("idna").decode().rstrip("."), parts.port
    except ValueError:
        return None
    return next((each for each in PRESETS.values() if each.hosted and each.host == host), None)
