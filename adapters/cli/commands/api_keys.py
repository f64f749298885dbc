"""`api-keys create`, `list` and `revoke`."""

from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.application.messages import api_keys as messages
from moothall.application.messages.fields import parse
from moothall.domain.scopes import Scope

app = typer.Typer(no_args_is_help=True, help="Say who may use the server, and for what.")

Name = Annotated[str, Argument(metavar="NAME", help="The actor on the events that it causes.")]


@app.command()
def create(
    name: Name,
    scope: Annotated[
        Scope, Option(case_sensitive=False, help="Each includes those before it.")
    ] = Scope.WRITE,
    as_json: args.Json = False,
) -> None:
    """Make a key and print it, this once. From the first key on, every request needs one."""
    command = parse(messages.CreateApiKey, name=name, scope=scope)
    made = args.execute(command)
    if as_json:
        print_json(made)
    else:
        say(f"Made the {made.scope} key '{made.name}'. It is not shown again:", stderr=True)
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
        say(f"{key.name}: {key.scope}, {made}{revoked}", "dim" if revoked else "")


@app.command()
def revoke(name: Name, as_json: args.Json = False) -> None:
    """Refuse a key from now on, on every server of this store."""
    command = parse(messages.RevokeApiKey, name=name)
    revoked = args.execute(command)
    if as_json:
        print_json(revoked)
    else:
        say(f"Revoked the key '{revoked.name}'.")
