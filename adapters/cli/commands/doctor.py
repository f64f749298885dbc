"""`doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from moothall.adapters import bootstrap
from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import Exit, print_json, say

if TYPE_CHECKING:
    from moothall.adapters.diagnosis import Diagnosis


def doctor(
    ping: Annotated[
        bool, typer.Option("--ping", help="Make one tiny call to each model. It may be billed.")
    ] = False,
    as_json: args.Json = False,
) -> None:
    """Say which store, settings, keys and models are in use. Exits 3 if something needs mending."""
    from moothall.adapters.diagnosis import diagnose  # `--help` must not load the application

    bootstrap.log_to_stderr("critical")
    found = args.wait_for(diagnose(args.caller(), ping=ping))
    if as_json:
        print_json(found)
    else:
        _show(found)
    if found.problems:
        raise typer.Exit(Exit.UNFINISHED)


def _show(found: "Diagnosis") -> None:
    say(f"Settings files: {', '.join(found.settings_files) or 'none'}")
    if found.store:
        keys = ", ".join(f"{name} (from {source})" for name, source in found.keys.items())
        say(f"Store: {found.store}")
        say(f"Keys: {keys or 'none'}")
        for provider, origin in found.servers.items():
            say(f"Server for {provider}: {origin}")
        if found.proxies:
            say(f"Proxy: set by {', '.join(found.proxies)}")
        say(f"Default models: {', '.join(found.default_models)}")
        for provider, models in found.current_models.items():
            say(f"Current at {provider}: {', '.join(models)}", "dim")
    for ping in found.pings:
        if ping.ok:
            say(f"{ping.agent or ping.model} answered in {ping.latency_ms:,} ms.", "green")
    for problem in found.problems:
        say(f"To mend: {problem}", "red")
    if not found.problems:
        say("Nothing to mend." if found.pings else "Nothing to mend. --ping tries the models too.")
