"""A key of each scope, and the real app with its own routing table."""

import re
from contextlib import contextmanager

from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient
from starlette.routing import Mount

from moothall.adapters.bootstrap import web_app
from moothall.adapters.providers.http.services import SERVICES
from moothall.adapters.settings import load_settings
from moothall.application.messages.api_keys import CreateApiKey
from moothall.application.messages.caller import Caller
from support.desk import ACTOR

SCOPES = ["read", "write", "moderate", "admin"]
BASE_URLS = (
    "OPENAI_BASE_URL ANTHROPIC_BASE_URL GOOGLE_GEMINI_BASE_URL OLLAMA_HOST OPENROUTER_BASE_URL "
    "MOOTHALL_COMPATIBLE_URL GITHUB_API_URL"
)


def pin_providers(monkeypatch, server):
    """No provider is left at its default address."""
    for name in BASE_URLS.split():
        monkeypatch.setenv(name, server.origin)
    for service in SERVICES.values():
        assert service.base_url(load_settings()).startswith(server.origin)


def make_keys(desk):
    """Each is named for its scope."""
    commands = (CreateApiKey(name=scope, scope=scope) for scope in SCOPES)
    return {c.name: desk.services.api_keys.create(c, Caller(ACTOR)).key for c in commands}


@contextmanager
def in_process(desk):
    app = web_app(desk.application, load_settings(home=desk.home))
    with TestClient(app, base_url="http://127.0.0.1") as client:
        yield client


def routes_of(app, prefix=""):
    """Each method and template. A mounted app with no table of its own counts as one route."""
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, Mount):
            yield from ((method, prefix + route.path) for method in route.methods or ["ANY"])
        elif route.routes:
            yield from routes_of(route, prefix + route.path)
        else:
            yield "GET", f"{prefix}{route.path}/{{path}}"


def filled(template):
    return re.sub(r"\{[^}]+\}", "404", template)
