"""`workspaces` and its subcommands."""

from collections.abc import Sequence
from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.formats.oversight_phrases import place_words, policy_words
from moothall.adapters.formats.phrases import counted
from moothall.application.messages import workspaces as messages
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import RunRetention
from moothall.application.timestamps import NEVER
from moothall.domain.scopes import Scope

app = typer.Typer(no_args_is_help=True, help="Keep teams' debates apart, and set their policies.")

Place = Annotated[str, Argument(metavar="WORKSPACE", help="Or `all`, for the whole store.")]
Person = Annotated[
    str | None, Option(metavar="NAME", help="The name, e-mail or id of one who has signed in.")
]
Group = Annotated[
    str | None, Option(metavar="NAME", help="Or a group, exactly as the provider names it.")
]
Key = Annotated[str | None, Option(metavar="NAME", help="Or an API key.")]


@app.command()
def create(
    name: Annotated[str, Argument(metavar="NAME", help="It stays on record for good.")],
    as_json: args.Json = False,
) -> None:
    """Make a workspace. Only its members, and those of the whole store, see its debates."""
    made = args.execute(parse(messages.CreateWorkspace, name=name))
    if as_json:
        print_json(made)
    else:
        say(f"Made the workspace {made.name}.")
        say(f"Let people in: moothall workspaces grant {made.name} --group GROUP", "dim")


@app.command("list")
def list_workspaces(as_json: args.Json = False) -> None:
    """List the workspaces, with their policies and members."""
    found = args.query(messages.ListWorkspaces())
    if as_json:
        print_json(found)
        return
    for workspace in found.workspaces:
        say(f"{workspace.name}: {policy_words(workspace)}", "bold")
        _print_members(workspace.members or ())
    if found.store_wide:
        say("all: the whole store, and so every workspace", "bold")
        _print_members(found.store_wide)


@app.command()
def grant(
    workspace: Place,
    person: Person = None,
    group: Group = None,
    key: Key = None,
    scope: args.ScopeGiven = Scope.WRITE,
    as_json: args.Json = False,
) -> None:
    """Give a person, a group or a key a scope there, in place of any that it had."""
    member = {"person": person, "group": group, "key": key}
    command = parse(messages.GrantAccess, workspace=workspace, scope=scope, **member)
    _change_access(command, f"Granted {scope} in {place_words(command.workspace)} to", as_json)


@app.command()
def revoke(
    workspace: Place,
    person: Person = None,
    group: Group = None,
    key: Key = None,
    as_json: args.Json = False,
) -> None:
    """Take a grant back. A person keeps whatever their groups were granted."""
    command = parse(messages.RevokeAccess, workspace=workspace, person=person, group=group, key=key)
    _change_access(command, f"Revoked the grant in {place_words(command.workspace)} of", as_json)
    if person and not as_json:
        say("They keep what their groups were granted; see `moothall people list`.", "dim")


@app.command()
def policy(
    workspace: Annotated[str, Argument(metavar="WORKSPACE")],
    approvals: Annotated[
        int | None,
        Option(metavar="N", help="People besides the asker who must approve each new debate."),
    ] = None,
    erase_after: Annotated[
        str | None,
        Option(metavar="90d|never", help="Erase each debate's texts this long after it ends."),
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Require sign-off, or set how long texts are kept. What you leave out stays as it is."""
    command = parse(
        messages.SetPolicy, workspace=workspace, approvals=approvals, erase_after=erase_after
    )
    changed = args.execute(command)
    if as_json:
        print_json(changed)
    else:
        say(f"{changed.name}: {policy_words(changed)}.")
        if approvals is not None:
            say("Debates that were opened earlier need what they needed then.", "dim")
    if command.erase_after not in (None, NEVER):
        _say_what_is_due(changed.name, stderr=as_json)


def _say_what_is_due(workspace: str, *, stderr: bool) -> None:
    """The policy covers debates that have already ended, which its setter may not expect."""
    due = args.execute(RunRetention(workspace=workspace, dry_run=True))
    held = f", and {len(due.held):,} more that a hold keeps" if due.held else ""
    listing = f"; see `moothall retention run --dry-run --workspace {workspace}`"
    say(
        f"Already due: {counted(len(due.expired), 'debate')}{held}"
        f"{listing if due.expired or due.held else ''}.",
        "yellow" if due.expired else "",
        stderr=stderr,
    )
    say(
        "A running server erases what is due on its schedule: every MOOTHALL_RETENTION_SECONDS, "
        "by default 3600; 0 turns that off.",
        stderr=stderr,
    )


def _change_access(command: messages.AccessChange, done: str, as_json: bool) -> None:
    changed = args.execute(command)
    if as_json:
        print_json(changed)
        return
    kind = "person" if command.person else "group" if command.group else "key"
    say(f"{done} the {kind} '{command.person or command.group or command.key}'.")


def _print_members(members: Sequence[messages.Grant]) -> None:
    for member in members:
        known_as = f" ({member.id})" if member.id != member.name else ""
        say(f"  {member.kind} {member.name}{known_as}: {member.scope}")
