"""The command's entry point. Nothing imported here loads an SDK, web framework or database."""

import gc
import io
import logging
import sys
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Annotated, NoReturn

import typer

from moothall.adapters.cli.flag_groups import spread
from moothall.adapters.cli.usage_errors import EscapedUsageErrors
from moothall.domain.errors import Damaged, MoothallError

# By panel of the help. Each is named as module:attribute, so that a run imports only its own.
_COMMANDS: dict[str, dict[str, str]] = {
    "Debate": {
        "ask": "ask:ask",
        "resume": "ask:resume",
        "tui": "tui:tui",
        "protocols": "read:list_protocols",
        "agents": "agents:app",
        "doctor": "doctor:doctor",
    },
    "Take part": {
        "open": "participate:open_debate",
        "say": "participate:say",
        "interject": "participate:interject",
        "pick": "participate:pick",
        "give-seat": "participate:give_seat",
        "retry": "participate:retry",
        "close": "participate:close",
        "sign-off": "sign_off:sign_off",
        "github": "github:app",
    },
    "Read": {
        "list": "read:list_debates",
        "show": "read:show",
        "log": "read:log",
        "search": "search:search",
        "report": "reports:report",
        "export": "read:export_debate",
    },
    "Oversee": {
        "force-close": "participate:force_close",
        "redact": "redact:redact",
        "delete": "redact:delete",
        "holds": "holds:app",
        "retention": "retention:app",
        "people": "people:app",
        "verify": "verify:verify",
        "checkpoint": "proofs:checkpoint",
        "verifier-key": "proofs:verifier_key",
        "rebuild": "verify:rebuild",
        "backup": "backups:backup",
        "restore": "backups:restore",
        "migrate": "migrate:migrate",
        "import": "import_debates:import_debates",
    },
    "Look back": {
        "replay": "replay_fork:replay",
        "fork": "replay_fork:fork",
        "diff": "replay_fork:diff",
    },
    "Measure": {
        "eval": "evaluate:evaluate",
        "evals": "evaluate:app",
        "hindsight": "hindsight:hindsight",
    },
    "Serve": {
        "serve": "serve:serve",
        "worker": "serve:worker",
        "mcp": "mcp:mcp",
        "proto": "serve:proto",
        "api-keys": "api_keys:app",
        "workspaces": "workspaces:app",
        "webhooks": "webhooks:app",
    },
}
_INTERRUPTED, _BROKEN_PIPE = 130, 141  # as a shell reports an end by SIGINT and by SIGPIPE
_FREE_TEXT = ("say", "interject", "close")  # their text may well begin with a hyphen


def _print_version(asked: bool) -> None:
    if asked:
        print(f"moothall {version('moothall')}")
        raise typer.Exit


def _moothall(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Put a question to a debate, get a decision, and keep a record that anyone can check."""


def create_app(wanted: str | None = None) -> typer.Typer:
    """Build the app with only the `wanted` command if it exists; otherwise with all of them."""
    app = typer.Typer(
        cls=EscapedUsageErrors,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_moothall)
    every = [(panel, *row) for panel, commands in _COMMANDS.items() for row in commands.items()]
    for panel, name, place in [row for row in every if row[1] == wanted] or every:
        command = resolve_name(f"{__package__}.commands.{place}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            settings = {"ignore_unknown_options": name in _FREE_TEXT}
            app.command(name, rich_help_panel=panel, context_settings=settings)(spread(command))
    return app


def main() -> None:
    gc.set_threshold(50_000)  # importing makes classes by the thousand, and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a narrow locale must not stop the output
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("dotenv").setLevel(logging.ERROR)  # it warns of other programs' lines
    try:
        arguments = sys.argv[1:] or _by_default()
        create_app(*arguments[:1])(arguments, prog_name="moothall")
    except MoothallError as error:
        from moothall.adapters.cli.output.terminal import Exit, complain

        complain(str(error))
        sys.exit(Exit.FAILED_CHECK if isinstance(error, Damaged) else Exit.REFUSED)
    except SystemExit as ending:
        # Libraries exit 1 on troubles of their own, and here 1 means a damaged record.
        cause = ending.__context__
        if isinstance(cause, BrokenPipeError):  # a reader such as `head` has left
            sys.exit(_BROKEN_PIPE)
        if ending.code == 1 and not isinstance(cause, typer.Exit):
            _crash(cause or ending)
        raise
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BaseException as error:  # a stray CancelledError is no Exception
        _crash(error)


def _crash(error: BaseException) -> NoReturn:
    """The error's own words are left out, since they may quote a key or a debate."""
    from moothall.adapters.cli.output.terminal import Exit, complain
    from moothall.adapters.log_handlers import describe

    found = describe(error)
    complain(
        f"moothall stopped on an unexpected {found['error']} (trace: {found['trace']}). "
        "`moothall doctor` checks the set-up; if that is sound, please report this line."
    )
    sys.exit(Exit.CRASHED)


def _by_default() -> list[str]:
    from moothall.adapters.cli.commands.tui import on_a_terminal

    return ["tui"] if on_a_terminal() else []
