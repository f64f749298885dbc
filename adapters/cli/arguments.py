"""Arguments that most commands share, and helpers that connect to the application."""

import asyncio
import getpass
import re
import signal
from collections.abc import Coroutine, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from moothall.adapters import bootstrap
from moothall.adapters.files import read_text
from moothall.adapters.settings import load_settings
from moothall.application.messages.caller import Caller
from moothall.application.messages.requests import Answer, Command, Query
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Actor
from moothall.domain.scopes import Scope
from moothall.domain.texts import clean

if TYPE_CHECKING:
    from moothall.application.app import Client

STANDARD_INPUT = "-"

Id = Annotated[str, Argument(metavar="ID", help="The debate's id.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Reason = Annotated[str, Option(help="Why; it goes on the record.")]
OnlyIn = Annotated[str | None, Option(metavar="NAME", help="Only in this workspace.")]
ScopeGiven = Annotated[Scope, Option(case_sensitive=False, help="Each includes those before it.")]
ExpectedVersion = Annotated[
    int | None, Option(help="Refuse unless the debate has exactly this many events.")
]
IdempotencyKey = Annotated[
    str | None, Option(help="Repeating the command with the same key does nothing more.")
]


@dataclass
class Change:
    """What every command that changes a debate takes."""

    debate_id: Id
    expected_version: ExpectedVersion = None
    idempotency_key: IdempotencyKey = None
    as_json: Json = False

    def fields(self) -> dict[str, object]:
        return {"id": self.debate_id, "expected_version": self.expected_version}


@contextmanager
def connect(idempotency_key: str | None = None, **flags: object) -> Iterator["Client"]:
    settings = load_settings(**flags)
    bootstrap.log_to_stderr(settings.log_level or "critical")
    with bootstrap.open_application(settings) as application:
        yield application.client(caller()).with_key(idempotency_key)


def execute(command: Command[Answer], idempotency_key: str | None = None) -> Answer:
    """Open the store for one command that starts no run."""

    async def send(client: "Client") -> Answer:
        async with aclosing(client.application):
            return await client.execute(command)

    with connect(idempotency_key) as client:
        return wait_for(send(client))


def query(request: Query[Answer]) -> Answer:
    with connect() as client:
        return client.query(request)


def wait_for(work: Coroutine[object, object, Answer]) -> Answer:
    """Ctrl-C ends the process at once, since asyncio would wait for a command's thread to finish.

    That is safe: a command is recorded whole or not at all.
    """
    before = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return asyncio.run(work)
    finally:
        signal.signal(signal.SIGINT, before)


def caller() -> Caller:
    try:
        name = clean(getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        name = "unknown"
    return Caller(Actor(kind="person", name=name, via="cli"))


def text_or_stdin(text: str) -> str:
    # Commands that take text let it begin with a hyphen, so a mistyped option would land here.
    if re.fullmatch(r"--[a-z][a-z-]*(=\S*)?", text):
        raise InvalidInput(
            f"There is no option {text}; to say just that, use - and standard input."
        )
    return read_text(None) if text == STANDARD_INPUT else text
