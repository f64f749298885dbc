"""The command's entry point. Nothing imported here loads an SDK, web framework or database."""

import gc
import io
import sys
from importlib.metadata import version
from typing import Annotated, Any

import typer

from moothall.adapters.cli import (
    agents,
    api_keys,
    backups,
    by_hand,
    github,
    history,
    importing,
    mcp,
    migrating,
    proofs,
    reading,
    redacting,
    reports,
    running,
    search,
    serving,
    tui,
    upkeep,
)
from moothall.adapters.cli.flag_groups import spread
from moothall.adapters.cli.terminal import Exit, complain
from moothall.adapters.cli.usage_errors import InertErrors
from moothall.domain.errors import Damaged, MoothallError

app = typer.Typer(
    cls=InertErrors, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)

_COMMANDS: dict[str, dict[str, Any]] = {
    "Debate": {
        "ask": running.ask,
        "resume": running.resume,
        "tui": tui.tui,
        "protocols": reading.list_protocols,
    },
    "Take part": {
        "open": by_hand.open_debate,
        "say": by_hand.say,
        "interject": by_hand.interject,
        "pick": by_hand.pick,
        "retry": by_hand.retry,
        "close": by_hand.close,
    },
    "Read": {
        "list": reading.list_debates,
        "show": reading.show,
        "log": reading.log,
        "search": search.search,
        "report": reports.report,
        "export": reading.export_debate,
    },
    "Oversee": {
        "force-close": by_hand.force_close,
        "redact": redacting.redact,
        "delete": redacting.delete,
        "verify": upkeep.verify,
        "checkpoint": proofs.checkpoint,
        "verifier-key": proofs.verifier_key,
        "rebuild": upkeep.rebuild,
        "backup": backups.backup,
        "restore": backups.restore,
        "migrate": migrating.migrate,
        "import": importing.import_debates,
    },
    "Look back": {"replay": history.replay, "fork": history.fork, "diff": history.diff},
    "Serve": {"serve": serving.serve, "worker": serving.worker, "mcp": mcp.mcp},
}
_FREE_TEXT = ("say", "interject", "close")  # their text may well begin with a hyphen

for panel, commands in _COMMANDS.items():
    for name, command in commands.items():
        settings = {"ignore_unknown_options": name in _FREE_TEXT}
        app.command(name, rich_help_panel=panel, context_settings=settings)(spread(command))
app.add_typer(agents.app, name="agents", rich_help_panel="Debate")
app.add_typer(api_keys.app, name="api-keys", rich_help_panel="Serve")
app.add_typer(github.app, name="github", rich_help_panel="Take part")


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
    gc.set_threshold(50_000)  # importing makes classes by the thousand, and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a narrow locale must not stop the output
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(["tui"] if not sys.argv[1:] and tui.on_a_terminal() else None, prog_name="moothall")
    except MoothallError as error:
        complain(str(error))
        sys.exit(Exit.FAILED_CHECK if isinstance(error, Damaged) else Exit.REFUSED)
