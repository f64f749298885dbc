"""`agents` and its subcommands."""

import getpass
import os
import shlex
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import Exit, complain, print_json, say
from moothall.adapters.files import read_text
from moothall.adapters.formats.phrases import counted
from moothall.application.messages import agents as messages
from moothall.application.messages.fields import parse
from moothall.application.messages.requests import Command
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.texts import shorten

app = typer.Typer(no_args_is_help=True, help="Name a model with its endpoint, token and timeout.")

Name = Annotated[str, Argument(metavar="NAME", help="The agent's name, in any letter case.")]
Url = Annotated[str | None, Option(help="The server; by default the provider's configured one.")]
Timeout = Annotated[float | None, Option(help="Seconds for each of its turns.")]
Token = Annotated[str | None, Option(help="The token itself, which the shell's history keeps.")]
TokenEnv = Annotated[str | None, Option(metavar="VAR", help="Take the token from this variable.")]
TokenStdin = Annotated[bool, Option("--token-stdin", help="Read the token from standard input.")]
Workspace = Annotated[
    str | None, Option(metavar="NAME", help="The only workspace that may seat it, or `all`.")
]
Version = Annotated[int | None, Option(help="Refuse unless the agent is at this version.")]


@app.command()
def add(
    name: Name,
    model: Annotated[str, Option(metavar="PROVIDER:MODEL", help="The model that it stands for.")],
    url: Url = None,
    timeout: Timeout = None,
    token_env: TokenEnv = None,
    token_stdin: TokenStdin = False,
    token: Token = None,
    workspace: Workspace = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Register an agent. Its token is encrypted, and never shown again."""
    secret = _token(token, token_env, token_stdin)
    command = parse(
        messages.AddAgent,
        name=name,
        model=model,
        url=url,
        timeout=timeout,
        token=secret,
        workspace=workspace,
    )
    _execute("Added", command, idempotency_key, as_json)


@app.command("list")
def list_agents(as_json: args.Json = False) -> None:
    """List the agents by name."""
    found = args.query(messages.ListAgents())
    if as_json:
        print_json(found)
        return
    if not found.agents:
        say("No agents here. Add one: moothall agents add NAME --model PROVIDER:MODEL")
    for agent in found.agents:
        say(_described(agent))


@app.command()
def edit(
    name: Name,
    new_name: Annotated[str | None, Option("--name", help="A new name.")] = None,
    model: Annotated[str | None, Option(metavar="PROVIDER:MODEL", help="A new model.")] = None,
    url: Url = None,
    clear_url: Annotated[bool, Option("--clear-url", help="Use the configured server.")] = False,
    timeout: Timeout = None,
    clear_timeout: Annotated[bool, Option("--clear-timeout", help="Use the debate's.")] = False,
    clear_token: Annotated[bool, Option("--clear-token", help="Delete the token.")] = False,
    token: Token = None,
    token_env: TokenEnv = None,
    token_stdin: TokenStdin = False,
    workspace: Workspace = None,
    expected_version: Version = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Change an agent. Moving it to another origin deletes its token, unless you give a new one."""
    command = parse(
        messages.EditAgent,
        name=name,
        new_name=new_name,
        model=model,
        url=url,
        timeout=timeout,
        token=_token(token, token_env, token_stdin),
        clear_url=clear_url,
        clear_timeout=clear_timeout,
        clear_token=clear_token,
        workspace=workspace,
        expected_version=expected_version,
    )
    _execute("Changed", command, idempotency_key, as_json)


@app.command()
def duplicate(
    name: Name,
    new_name: Annotated[str | None, Argument(help="By default, NAME - Copy.")] = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Register a copy of an agent, with its token."""
    command = parse(messages.DuplicateAgent, name=name, new_name=new_name)
    _execute("Added", command, idempotency_key, as_json)


@app.command()
def remove(
    name: Name,
    yes: Annotated[bool, Option("--yes", help="Do not ask, even if debates seat it.")] = False,
    expected_version: Version = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Remove an agent and delete its token. Its turns in past debates stay."""
    command = parse(messages.RemoveAgent, name=name, expected_version=expected_version)
    if (held := args.query(messages.FindSeatsHeld(name=command.name))).debates:
        _warn_of_seats(command.name, held)
        if not (yes or as_json or _goes_ahead()):
            raise Refused(f"{command.name} was not removed.")
    _execute("Removed", command, idempotency_key, as_json)


@app.command()
def forget_tokens(as_json: args.Json = False) -> None:
    """After agents.key is lost: delete the tokens that it sealed, so they can be given again."""
    found = args.execute(messages.ForgetTokens())
    if as_json:
        print_json(found)
        return
    say("Give each token again:" if found.agents else "Every saved token can be read.")
    for agent in found.agents:
        say(f"  moothall agents edit {shlex.quote(agent.name)} --token-stdin")


@app.command()
def ping(
    name: Annotated[str, Argument(metavar="NAME_OR_MODEL", help="An agent, or PROVIDER:MODEL.")],
    as_json: args.Json = False,
) -> None:
    """Make one tiny call. Exits 3, with the cause, unless the model could take a turn."""
    query = parse(messages.PingAgent, name=name)
    result = args.execute(query)
    who = f"{result.agent} ({result.model})" if result.agent else result.model
    if as_json:
        print_json(result)
    elif result.ok:
        say(f"{who} answered in {result.latency_ms:,} ms.", "green")
    if not result.ok:
        complain(f"{who} could not take a turn: {result.cause}")
        raise typer.Exit(Exit.UNFINISHED)


def _warn_of_seats(name: str, held: messages.SeatsHeld) -> None:
    debates = counted(len(held.debates) + held.more, "unfinished debate")
    say(f"{name} is seated in {debates}, where its turns will fail:", "yellow", stderr=True)
    for each in held.debates:
        debate, seats = each.debate, ", ".join(each.seats)
        topic = shorten(" ".join(debate.topic.split()), 50)
        say(f"  {debate.id} ({debate.status}, as {seats}): {topic}", stderr=True)
    if held.more:
        say(f"  and {held.more:,} more", stderr=True)
    say("To seat another: moothall resume ID --seat SEAT=AGENT_OR_MODEL", stderr=True)


def _goes_ahead() -> bool:
    """Only a person at a terminal is asked, so that a script goes on as it always has."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    try:
        return typer.confirm("Remove it?", err=True)
    except typer.Abort:  # left alone it would exit 1, which means a damaged record
        return False


def _token(given: str | None, variable: str | None, from_stdin: bool) -> str | None:
    if (given is not None) + (variable is not None) + from_stdin > 1:
        raise InvalidInput("Give only one of --token, --token-env and --token-stdin.")
    if from_stdin:
        return getpass.getpass("Token: ") if sys.stdin.isatty() else read_text(None)
    if variable is not None and not os.environ.get(variable):
        # Not quoted: `--token-env $KEY` puts the token itself here.
        raise InvalidInput("--token-env must name a variable that is set, without the `$`.")
    return os.environ[variable] if variable else given


def _execute(
    done: str, command: Command[messages.AgentReceipt], idempotency_key: str | None, as_json: bool
) -> None:
    receipt = args.execute(command, idempotency_key)
    if as_json:
        print_json(receipt)
    else:
        say(f"{done} {receipt.name if receipt.removed else _described(receipt)}.")
    if receipt.token_dropped:
        note = "The token was saved for another origin, so it was deleted; give one if needed."
        say(note, "yellow", stderr=True)


def _described(agent: messages.AgentView) -> str:
    parts = (
        f"{agent.model} at {agent.url}" if agent.url else agent.model,
        f"timeout {agent.timeout:g} s" if agent.timeout else None,
        "token saved" if agent.has_token else "no token",
        f"only in {agent.workspace}" if agent.workspace else None,
    )
    return f"{agent.name}: {', '.join(filter(None, parts))}"
