"""What most commands take, and what each needs to reach the application."""

import getpass
import re
from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

from moothall.adapters import bootstrap
from moothall.adapters.files import read_text
from moothall.adapters.settings import load_settings
from moothall.application.messages.caller import Caller
from moothall.application.services import Services
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Actor
from moothall.domain.texts import clean

STANDARD_INPUT = "-"

Id = Annotated[str, Argument(metavar="ID", help="The debate's id.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Reason = Annotated[str, Option(help="Why; it goes on the record.")]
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


def open_hall(**flags: object) -> Services:
    settings = load_settings(**flags)
    bootstrap.log_to_stderr(settings.log_level or "critical")
    return bootstrap.open_hall(settings)


def caller(idempotency_key: str | None = None) -> Caller:
    try:
        name = clean(getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        name = "unknown"
    return Caller(Actor(kind="person", name=name, via="cli"), idempotency_key)


def text_or_stdin(text: str) -> str:
    # Commands that take text let it begin with a hyphen, so a mistyped option would land here.
    if re.fullmatch(r"--[a-z][a-z-]*(=\S*)?", text):
        raise InvalidInput(
            f"There is no option {text}; to say just that, use - and standard input."
        )
    return read_text(None) if text == STANDARD_INPUT else text
