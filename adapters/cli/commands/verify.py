"""`verify` and `rebuild`."""

from pathlib import Path
from typing import Annotated

import typer

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.commands import proofs
from moothall.adapters.cli.output.terminal import Exit, print_json, progress_bar, say
from moothall.adapters.formats.bundle import given_key
from moothall.adapters.formats.phrases import counted
from moothall.application.messages.audit import Rebuild, Verification, Verify, VerifyWithProgress
from moothall.application.messages.fields import parse
from moothall.domain.errors import InvalidInput


def verify(
    debate_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="One debate; by default all.")
    ] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Prove that the log extends this one.")
    ] = None,
    bundle: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check this bundle; needs no store.")
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(
            metavar="VKEY", help="The signer's key, or a file of it; without it, exits 4."
        ),
    ] = None,
    tsa_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check a bundle's times against this root.")
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Check every hash, link, head, text and read model. Exits 1 if anything was changed."""
    if sum(given is not None for given in (debate_id, checkpoint, bundle)) > 1:
        raise InvalidInput("Give only one of ID, --checkpoint and --bundle.")
    if tsa_cert and not bundle:
        raise InvalidInput("--tsa-cert goes with --bundle.")
    if checkpoint:
        proofs.verify_checkpoint(checkpoint, given_key(key), as_json)
    elif bundle:
        proofs.verify_bundle(bundle, given_key(key), tsa_cert, as_json)
    elif key is not None:
        raise InvalidInput("--key goes with --checkpoint or --bundle.")
    else:
        _verify_store(parse(Verify, id=debate_id), as_json)


def _verify_store(query: Verify, as_json: bool) -> None:
    with args.connect() as client, progress_bar("Verifying") as progress:
        result = client.query(VerifyWithProgress(id=query.id, progress=progress))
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
    proofs.print_scope(result.checked, result.not_checked)


def rebuild(as_json: args.Json = False) -> None:
    """Write the read models anew from the log. A damaged log is refused."""
    result = args.execute(Rebuild())
    if as_json:
        print_json(result)
    else:
        say(f"Rebuilt {counted(result.debates, 'debate')} from {counted(result.events, 'event')}.")
