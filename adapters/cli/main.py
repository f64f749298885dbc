"""The command's entry point. Nothing imported here loads an SDK, web framework or database."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from moothall.adapters.cli import agents, by_hand, reading, running, search, upkeep
from moothall.adapters.cli.terminal import Exit, complain
from moothall.domain.errors import Damaged, MoothallError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

# A turn may well begin with a hyphen.
_FREE_TEXT = {"ignore_unknown_options": True}

app.command("ask", rich_help_panel="Debate")(running.ask)
app.command("resume", rich_help_panel="Debate")(running.resume)
app.command("open", rich_help_panel="By hand")(by_hand.open_debate)
app.command("say", rich_help_panel="By hand", context_settings=_FREE_TEXT)(by_hand.say)
app.command("pick", rich_help_panel="By hand")(by_hand.pick)
app.command("close", rich_help_panel="By hand", context_settings=_FREE_TEXT)(by_hand.close)
app.command("list", rich_help_panel="Read")(reading.list_debates)
app.command("show", rich_help_panel="Read")(reading.show)
app.command("log", rich_help_panel="Read")(reading.log)
app.command("search", rich_help_panel="Read")(search.search)
app.command("force-close", rich_help_panel="Oversee")(by_hand.force_close)
app.command("redact", rich_help_panel="Oversee")(by_hand.redact)
app.command("verify", rich_help_panel="Oversee")(upkeep.verify)
app.command("rebuild", rich_help_panel="Oversee")(upkeep.rebuild)
app.add_typer(agents.app, name="agents", rich_help_panel="Debate")
app.command("serve", rich_help_panel="Serve")(upkeep.serve)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"moothall {version('moothall')}")
        raise typer.Exit


@app.callback()
def _moothall(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Put a question to a debate, get a decision, and keep a record that anyone can check."""


def main() -> None:
    try:
        app(prog_name="moothall")
    except MoothallError as error:
        complain(str(error))
        sys.exit(Exit.FAILED_CHECK if isinstance(error, Damaged) else Exit.REFUSED)
