"""`verify`, `rebuild` and `serve`."""

from typing import Annotated

import typer

from moothall.adapters import bootstrap
from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.terminal import Exit, print_json, progress_bar, say
from moothall.adapters.formats.phrases import counted
from moothall.adapters.settings import load_settings
from moothall.application.audit.auditor import Rebuild, Verification, Verify
from moothall.application.inputs import parse


def verify(
    debate_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="One debate; by default all.")
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Check every hash, link, head, text and read model. Exits 1 if anything was changed."""
    query = parse(Verify, id=debate_id)
    with args.open_hall() as hall, progress_bar("Verifying") as progress:
        result = hall.auditor.verify(query, progress)
    if as_json:
        print_json(result)
    else:
        _print_verification(result)
    if not result.ok:
        raise typer.Exit(Exit.FAILED_CHECK)


def _print_verification(result: Verification) -> None:
    sizes = ((result.debates, "debate"), (result.events, "event"), (result.texts, "text"))
    agents = [(result.agents, "agent")] if result.agents else []
    scope = ", ".join(counted(*size) for size in (*sizes, *agents))
    erased = f", and {result.erased:,} erased by redaction" if result.erased else ""
    if result.ok:
        say(f"Intact: {scope}{erased}.", "bold green")
    else:
        say(f"DAMAGED: {counted(len(result.problems), 'problem')} in {scope}.", "bold red")
    for problem in result.problems:
        say(f"  {problem}", "red")
    for heading, items in (("Checked:", result.checked), ("Not checked:", result.not_checked)):
        say("\n  - ".join([heading, *items]), "dim")


def rebuild(as_json: args.Json = False) -> None:
    """Write the read models anew from the log. A damaged log is refused."""
    with args.open_hall() as hall:
        result = hall.auditor.rebuild(Rebuild())
    if as_json:
        print_json(result)
    else:
        say(f"Rebuilt {counted(result.debates, 'debate')} from {counted(result.events, 'event')}.")


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8880,
) -> None:
    """Serve the command API on this machine's loopback address."""
    settings = load_settings()
    bootstrap.log_to_stderr(settings.log_level or "info")
    bootstrap.serve(settings, port)
