"""What `doctor` finds out about the store, settings, keys and models. It holds no secret."""

import os
from collections.abc import Mapping
from contextlib import aclosing
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from moothall.adapters import bootstrap
from moothall.adapters.current_models import CURRENT_MODELS
from moothall.adapters.env_file import read_env
from moothall.adapters.providers.http.services import SERVICES
from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import Settings, load_settings, settings_files, variable_of
from moothall.application.app import Client
from moothall.application.messages.agents import ListAgents, Ping, PingAgent
from moothall.application.messages.caller import Caller
from moothall.domain.errors import MoothallError
from moothall.domain.events.fields import Fault
from moothall.domain.values import OFFLINE

_PING_SECONDS = 60
_PROXIES = ("ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY")
_ADVICE = {
    Fault.AUTH: "Check its key.",
    Fault.QUOTA: "Check the account's credit.",
    Fault.UNREACHABLE: "Check its URL and any proxy, and that the server is running.",
    Fault.TIMEOUT: "Check the server, or raise the `timeout` setting.",
}


class Diagnosis(BaseModel):
    settings_files: list[str]
    store: str | None = None
    keys: dict[str, str] = Field({}, description="Where each variable that holds a key is set.")
    servers: dict[str, str] = Field({}, description="By provider, where a URL is configured.")
    proxies: list[str] = Field([], description="The variables that name a proxy.")
    default_models: list[str] = []
    current_models: dict[str, tuple[str, ...]] = CURRENT_MODELS
    pings: list[Ping] = []
    problems: list[str] = []

    def note(self, subject: str, error: MoothallError) -> None:
        """One fault, such as a bad URL or proxy, is told once, however many models it stops."""
        if not any(problem.endswith(str(error)) for problem in self.problems):
            self.problems.append(f"{subject}: {error}")


async def diagnose(caller: Caller, *, ping: bool) -> Diagnosis:
    found = Diagnosis(settings_files=[str(path) for path in settings_files()])
    try:
        settings = load_settings()
        _read_settings(settings, found)
        await _try_store_and_models(settings, caller, found, ping=ping)
    except MoothallError as error:  # nothing more can be learned without settings and a store
        found.problems.append(str(error))
    return found


def _read_settings(settings: Settings, found: Diagnosis) -> None:
    # No part of a database's URL is shown: a mistyped one has its password anywhere.
    found.store = "PostgreSQL" if settings.database_url else f"SQLite in {settings.home}"
    secrets = [name for name in Settings.model_fields if name.endswith(("_api_key", "_token"))]
    variables = [variable_of(name) for name in secrets if getattr(settings, name)]
    found.keys = {variable: _source(variable) for variable in variables}
    for kind, service in SERVICES.items():
        if service.configured(settings)[0]:
            try:
                url = urlsplit(service.base_url(settings))
                found.servers[kind] = f"{url.scheme}://{url.netloc}"  # a path may hold a token
            except MoothallError as error:
                found.note(kind, error)
    found.proxies = sorted(k for k, v in os.environ.items() if v and k.upper() in _PROXIES)
    found.default_models = list(ProviderRegistry(settings).default_models)
    if found.default_models == [OFFLINE] and not settings.models:
        found.problems.append(
            "No model is configured, so offline keyword rules answer. Set OPENAI_API_KEY, "
            "ANTHROPIC_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY, or name models in "
            "MOOTHALL_MODELS, such as ollama:MODEL or cli:claude."
        )


def _source(variable: str) -> str:
    dotenv = next((path for path in settings_files() if path.name == ".env"), None)
    sources: dict[str, Mapping[str, str | None]] = {
        "the environment": dict(os.environ),
        ".env": read_env(dotenv) if dotenv else {},
    }
    for source, values in sources.items():
        if any(name.upper() == variable and value for name, value in values.items()):
            return source
    return "moothall.toml"


async def _try_store_and_models(
    settings: Settings, caller: Caller, found: Diagnosis, *, ping: bool
) -> None:
    settings = settings.model_copy(update={"timeout": settings.timeout or _PING_SECONDS})
    providers = ProviderRegistry(settings)
    with bootstrap.open_application(settings, providers) as application:
        client = application.client(caller)
        agents = {agent.name.casefold() for agent in client.query(ListAgents()).agents}
        usable = []
        async with aclosing(application):
            for model in dict.fromkeys([*found.default_models, *providers.models_with_keys()]):
                try:
                    usable.append(model if model.casefold() in agents else _ready(providers, model))
                except MoothallError as error:
                    found.note(model, error)
            for model in dict.fromkeys(usable):
                if ping and model != OFFLINE:
                    await _ping(client, model, found)


def _ready(providers: ProviderRegistry, model: str) -> str:
    """Its name, once its client is built. That sends nothing, and shows an unusable proxy."""
    name = providers.resolve(model)
    providers.provider(name)
    return name


async def _ping(client: Client, model: str, found: Diagnosis) -> None:
    try:
        result = await client.execute(PingAgent(name=model))
    except MoothallError as error:
        found.note(model, error)
        return
    found.pings.append(result)
    if result.fault:
        cause = f"{model}: {(result.cause or '').rstrip('.')}."
        found.problems.append(f"{cause} {_ADVICE.get(result.fault, '')}".rstrip())
