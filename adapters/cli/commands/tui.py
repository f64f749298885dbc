"""`tui`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from moothall.adapters import bootstrap
from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import flags
from moothall.adapters.cli.output.terminal import say
from moothall.adapters.settings import load_settings
from moothall.application.messages.caller import Caller
from moothall.domain.errors import Refused


def on_a_terminal() -> bool:
    """Standard error too, since that is where Textual draws."""
    return all(map(os.isatty, (0, 1, 2)))


def tui(
    model: Annotated[flags.Many, Option(help="Models or agents, dealt round the seats.")] = None,
    artifacts: Annotated[
        Path | None, Option(metavar="DIR", help="Save each finished run's JSON artifact here.")
    ] = None,
) -> None:
    """Ask, watch and browse on a full screen. On a terminal, plain `moothall` does the same."""
    if not on_a_terminal():
        raise Refused("`tui` needs a terminal, with nothing redirected; in a script, use `ask`.")
    caller = Caller(args.caller().actor.model_copy(update={"via": "tui"}))
    bootstrap.log_to_stderr("critical")  # a line of the log would be drawn over the screen
    paused = bootstrap.serve_tui(load_settings(), caller, model or (), artifacts)
    if paused and on_a_terminal():  # not after a hang-up
        say(f"Paused. To go on: moothall resume {paused}")
