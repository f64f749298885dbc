"""The agent form: its presets, and the way from an agent to its fields and back to a command."""

from typing import NamedTuple

from moothall.adapters.web.refusals import by_field
from moothall.adapters.web.routing import Form
from moothall.application.agents.messages import AddAgent, AgentView, EditAgent
from moothall.application.inputs import parse
from moothall.domain.errors import AlreadyExists, InvalidInput, MoothallError
from moothall.domain.values import OFFLINE


class Preset(NamedTuple):
    label: str
    url: str = ""
    models: tuple[str, ...] = ()
    hosted: bool = False


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", ("gpt-5", "gpt-5-mini"), hosted=True),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com",
        ("claude-sonnet-4-5", "claude-haiku-4-5"),
        hosted=True,
    ),
    "gemini": Preset(
        "Google Gemini",
        "https://generativelanguage.googleapis.com",
        ("gemini-2.5-pro", "gemini-2.5-flash"),
        hosted=True,
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        ("openai/gpt-5", "anthropic/claude-sonnet-4.5"),
        hosted=True,
    ),
    "ollama": Preset("Ollama", "http://localhost:11434", ("llama3.2", "qwen3", "gemma3")),
    "compatible": Preset("OpenAI-compatible server"),
    OFFLINE: Preset("Offline rules"),
}

_FIELDS = {"name", "model", "url", "token", "timeout"}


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
        }
    )


def addition(form: Form) -> AddAgent:
    command = parse(AddAgent, name=form["name"], **_connection(form))
    _require_token(form, command, saved_for=None)
    return command


def change(form: Form, agent: AgentView) -> EditAgent:
    """The form holds the whole agent, so a blank clears its field; but a blank token is kept."""
    given = _connection(form)
    command = parse(
        EditAgent,
        name=agent.stream,
        new_name=form["name"],
        expected_version=form.number("version"),
        clear_url=given["url"] is None,
        clear_timeout=given["timeout"] is None,
        clear_token=bool(form["clear_token"]) and given["token"] is None,
        **given,
    )
    _require_token(
        form, command, agent.url if agent.has_token and not command.clear_token else None
    )
    return command


def placed(error: MoothallError) -> dict[str, str]:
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
    """An agent with its own URL is never lent the server's key, so it would fail every turn."""
    preset = PRESETS.get(form["provider"])
    if preset and preset.hosted and not command.token:
        host = _host(preset.url)
        if _host(command.url) == host and _host(saved_for) != host:
            raise InvalidInput(f"`token` is required by {preset.label}.")


def _host(url: str | None) -> str:
    return (url or "").casefold().partition("://")[2].partition("/")[0]
