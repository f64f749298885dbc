"""`migrate`."""

from typing import Annotated

from pydantic import SecretStr
from typer import Option

from moothall.adapters import bootstrap
from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.formats.phrases import counted
from moothall.adapters.settings import load_settings


def migrate(
    to: Annotated[str, Option(metavar="URL", help="An empty PostgreSQL database.")],
    as_json: args.Json = False,
) -> None:
    """Copy the SQLite store to PostgreSQL, verifying both. Stop any server first."""
    settings = load_settings()
    copied = bootstrap.migrate(settings, SecretStr(to))
    if as_json:
        print_json(copied)
        return
    sizes = f"{counted(copied.debates, 'debate')}, {counted(copied.events, 'event')}"
    say(f"Copied and verified {sizes}. Set MOOTHALL_DATABASE_URL to use the copy.")
    say(
        f"The keys stay in {settings.home}. So does moothall.db, which no later redaction "
        "reaches: delete it when you no longer need it."
    )
