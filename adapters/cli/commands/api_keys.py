"""`api-keys create`, `list` and `revoke`."""

from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.formats.oversight_phrases import access_words
from moothall.application.messages import api_keys as messages
from moothall.application.messages.fields import parse
from moothall.domain.scopes import Scope
from moothall.domain.values import WHOLE_STORE

app = typer.Typer(no_args_is_help=True, help="Say who may use the server, and for what.")

Name = Annotated[str, Argument(metavar="NAME", help="The actor on the events that it causes.")]


@app.command()
def create(
    name: Name,
    scope: args.ScopeGiven = Scope.WRITE,
    workspace: Annotated[
        str | None, Option(metavar="NAME", help="Only there; by default, the whole store.")
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Make a key and print it, this once. From the first key on, every request needs one."""
    command = parse(messages.CreateApiKey, name=name, scope=scope, workspace=workspace)
    made = args.execute(command)
    if as_json:
        print_json(made)
    else:
        place = f" for {made.workspace}" if made.workspace else ""
        say(f"Made the {made.scope} key '{made.name}'{place}. It is not shown again:", stderr=True)
        print(made.key)


@app.command("list")
def list_keys(as_json: args.Json = False) -> None:
    """List every key ever made, oldest first."""
    found = args.query(messages.ListApiKeys())
    if as_json:
        print_json(found)
        return
    if not found.keys:
        say("No keys, so the server asks for none and listens only on loopback.")
    for key in found.keys:
        revoked = f", revoked {key.revoked_at[:10]}" if key.revoked_at else ""
        made = f"made {key.created_at[:10]} by {key.created_by}"
        say(f"{key.name}: {_access(key)}, {made}{revoked}", "dim" if revoked else "")


@app.command()
def revoke(name: Name, as_json: args.Json = False) -> None:
    """Refuse a key from now on, on every server of this store."""
    command = parse(messages.RevokeApiKey, name=name)
    revoked = args.execute(command)
    if as_json:
        print_json(revoked)
    else:
        say(f"Revoked the key '{revoked.name}'.")


def _access(key: messages.ApiKeyView) -> str:
    """A revoked key has none, so it is listed with what it was made with."""
    access = {key.workspace or WHOLE_STORE: key.scope} if key.revoked_at else key.access
    return access[WHOLE_STORE] if list(access) == [WHOLE_STORE] else access_words(access)
