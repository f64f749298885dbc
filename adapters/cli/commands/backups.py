"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from moothall.adapters import bootstrap
from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.formats.phrases import counted
from moothall.adapters.settings import load_settings
from moothall.application.messages.audit import Restore


def backup(file: Annotated[Path, Argument(metavar="FILE")]) -> None:
    """Copy the store's database to a new file, even while it is in use."""
    bootstrap.back_up(load_settings(), file)
    say(f"Saved {file}. It holds no key, and no later redaction reaches it.")


def restore(
    file: Annotated[Path, Argument(metavar="FILE", exists=True, dir_okay=False)],
    yes: Annotated[bool, Option("--yes", help="Replace a store that is not empty.")] = False,
    new_origin: Annotated[
        bool, Option("--new-origin", help="Also if the backup is older than the last checkpoint.")
    ] = False,
    as_json: args.Json = False,
) -> None:
    """Verify a backup, and put it in the store's place. Stop any server first."""
    restored = bootstrap.restore(load_settings(), file, Restore(replace=yes, new_origin=new_origin))
    if as_json:
        print_json(restored)
    else:
        say(f"Restored {counted(restored.debates, 'debate')}, {counted(restored.events, 'event')}.")
        if restored.new_verifier_key:
            say(f"The log has a new origin; hand out its key: {restored.new_verifier_key}")
    say(restored.warning, "yellow", stderr=True)
