"""The arguments that several commands share, and turning them into a request's fields."""

import getpass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from moothall.adapters import bootstrap
from moothall.adapters.files import read_text
from moothall.adapters.settings import load_settings
from moothall.application.commands import Caller
from moothall.application.hall import Hall
from moothall.domain.errors import InvalidInput
from moothall.domain.terms import Actor
from moothall.domain.texts import clean

STANDARD_INPUT = "-"
_CALLS = "Calling models"

Id = Annotated[str, Argument(metavar="ID", help="The debate's id.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Reason = Annotated[str, Option(help="Why; it goes on the record.")]
ExpectedVersion = Annotated[
    int | None, Option(help="Refuse unless the debate has exactly this many events.")
]
IdempotencyKey = Annotated[
    str | None, Option(help="Repeating the command with the same key does nothing more.")
]

NewId = Annotated[str | None, Option("--id", help="A readable id; by default a random one.")]
Options = Annotated[
    list[str] | None, Option("--option", help="A choice to vote among. Give two or more.")
]
Context = Annotated[
    list[Path] | None,
    Option(metavar="FILE", readable=False, help="A text file that every seat reads; - for stdin."),
]
MaxTurns = Annotated[int | None, Option(help="The most turns that the debate may take.")]
MaxRounds = Annotated[int | None, Option(help="The most rounds that the debate may take.")]

Models = Annotated[
    list[str] | None,
    Option(
        "--model", metavar="PROVIDER:MODEL", help="Or `offline`. Several are dealt round the seats."
    ),
]
Timeout = Annotated[
    float | None,
    Option(help="Seconds for a seat's turn, retries included.", rich_help_panel=_CALLS),
]
Attempts = Annotated[int | None, Option(help="Calls for a turn, at most.", rich_help_panel=_CALLS)]
MaxOutputTokens = Annotated[
    int | None, Option(help="The output limit of a reply.", rich_help_panel=_CALLS)
]
Temperature = Annotated[float | None, Option(help="Not sent unless set.", rich_help_panel=_CALLS)]
Concurrency = Annotated[
    int | None, Option(help="Calls in flight to one server.", rich_help_panel=_CALLS)
]


def open_hall(**flags: object) -> Hall:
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
    return read_text(None) if text == STANDARD_INPUT else text


def documents(paths: list[Path] | None) -> list[dict[str, str | None]]:
    found = []
    for path in (None if str(path) == STANDARD_INPUT else path for path in paths or ()):
        text = read_text(path)
        if not text.strip():
            raise InvalidInput(f"The context in {path or 'standard input'} is blank.")
        found.append({"name": path.name if path else None, "text": text})
    return found
