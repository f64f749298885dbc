"""Every command and query goes through `Client`, and is refused there or nowhere."""

import asyncio
import importlib
import inspect
import pkgutil
import re
from contextlib import nullcontext
from unittest.mock import Mock

import pytest

from moothall.application import messages
from moothall.application.app import Application, Client
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.messages.commands import DebateChange
from moothall.application.messages.requests import Command, Query
from moothall.domain.errors import Forbidden
from moothall.domain.events.fields import Actor
from moothall.domain.scopes import Scope
from support.command_line import ROOT

BASES = {
    *("Command", "Query", "DebateCommand", "SeatCommand", "AgentCommand", "Connection"),
    *("GitHubRequest", "ReportQuery", "ReportLines", "StoreQuery", "AccessChange"),
}
REQUESTS = {
    kind
    for module in pkgutil.iter_modules(messages.__path__, f"{messages.__name__}.")
    for kind in vars(importlib.import_module(module.name)).values()
    if inspect.isclass(kind) and issubclass(kind, Command | Query)
    if kind.__name__ not in BASES
}
EACH = pytest.mark.parametrize("kind", sorted(REQUESTS, key=str), ids=lambda kind: kind.__name__)


def send(client, kind):
    request = kind.model_construct()
    return (
        client.query(request) if issubclass(kind, Query) else asyncio.run(client.execute(request))
    )


@pytest.fixture(scope="module")
def application():
    """Every use case is a stand-in that notes who reached it."""
    application = Application(Mock())
    application.reached = reached = []

    async def run(_command, caller, _watcher):
        reached.append(caller)

    application._services.runner.execute = run
    for handlers in (application._commands, application._queries):
        handlers.update(dict.fromkeys(handlers, lambda _, caller: reached.append(caller)))
    return application


def test_every_handler_is_for_a_known_request(application):
    routed = {*application._commands, *application._queries}
    assert routed == {kind for kind in REQUESTS if not issubclass(kind, DebateChange)}
    assert len(REQUESTS) > 70


@EACH
def test_it_is_reached_only_with_a_caller_who_may_send_it(application, kind):
    for via in ("cli", REMOTE):
        for rank, scope in enumerate(Scope):
            application.reached.clear()
            caller = Caller(Actor(kind="client", name="someone", via=via), scope=scope)
            allowed = rank >= list(Scope).index(kind.needs) and not (
                kind.local_only and via == REMOTE
            )
            with nullcontext() if allowed else pytest.raises(Forbidden):
                send(application.client(caller), kind)
            assert application.reached == [caller] * allowed
    with pytest.raises(AttributeError):
        send(Client(application, None), kind)
    assert None not in application.reached


def test_a_read_key_can_send_no_command_but_a_checkpoint():
    commands = {
        kind.__name__ for kind in REQUESTS if issubclass(kind, Command) and kind.needs is Scope.READ
    }
    assert commands == {"MakeCheckpoint"}


def test_the_application_itself_takes_no_request():
    """import-linter keeps transports from the use cases, so they have only these methods."""
    public = {name for name in vars(Application) if not name.startswith("_")}
    assert public == {
        *("client", "authenticate", "requires_key", "while_authenticated"),
        *("finish_pending_work", "recover", "serving", "run_job", "interrupt", "drain"),
        *("timestamping", "sign_in", "sign_out"),
        *("check_store", "load", "on_model_call", "aclose", "close"),
    }
    for path in (ROOT / "adapters").rglob("*.py"):
        assert not re.search(r"\._(services|commands|queries)\b", path.read_text("utf-8")), path
