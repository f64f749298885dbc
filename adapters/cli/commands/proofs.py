"""`checkpoint` and `verifier-key`, and `verify` against a checkpoint or of a bundle."""

from pathlib import Path
from typing import Annotated

import typer

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import Exit, print_document, print_json, say
from moothall.adapters.files import read_text
from moothall.adapters.formats.bundle import read_checkpoint, verify_bundle_file
from moothall.adapters.formats.phrases import clock, counted
from moothall.application.messages import checkpoints as messages
from moothall.application.messages.fields import parse

MAX_CERTIFICATE_CHARS = 1_000_000


def checkpoint(
    timestamp: Annotated[
        str | None, typer.Option(metavar="URL", help="Have this RFC 3161 authority timestamp it.")
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Print a signed note of the log as it is now. Keep it somewhere else."""
    signed: messages.SignedCheckpoint
    if timestamp is None:
        signed = args.execute(messages.MakeCheckpoint())
    else:
        signed = stamped = args.execute(parse(messages.TimestampLog, url=timestamp))
        say(f"Timestamped at {clock(stamped.time)} UTC; bundles will carry the token.", stderr=True)
    if as_json:
        print_json(signed)
    else:
        print_document(signed.note)


def verifier_key(as_json: args.Json = False) -> None:
    """Print the public key that checks this store's checkpoints and bundles."""
    public = args.query(messages.GetVerifierKey())
    if as_json:
        print_json(public)
    else:
        print_document(f"{public.key}\n")


def verify_checkpoint(path: Path, key: str | None, as_json: bool) -> None:
    query = parse(messages.VerifyCheckpoint, checkpoint=read_checkpoint(path), key=key)
    found = args.query(query)
    covered = counted(found.size or 0, "event")
    _report(found, f"the log extends the checkpoint of {covered} from {found.origin}.", as_json)


def verify_bundle(path: Path, key: str | None, tsa_cert: Path | None, as_json: bool) -> None:
    found = verify_bundle_file(
        path, key, read_text(tsa_cert, MAX_CERTIFICATE_CHARS) if tsa_cert else None
    )
    sizes = f"{counted(found.events, 'event')} and {counted(found.texts, 'text')}"
    lines = [f"debate {found.id}, with {sizes}, from {found.origin}."]
    if found.erased:
        lines.append(f"Erased by redaction: {counted(found.erased, 'text')}.")
    if found.withheld:
        turns = "".join(f", turn {index}" for index in found.withheld_turns)
        lines.append(f"Withheld by the exporter: {counted(found.withheld, 'text')}{turns}.")
    for span in found.times:
        lines.append(f"Events {span.first} to {span.last} existed by {clock(span.existed_by)} UTC.")
    covered = found.times[-1].last if found.times else 0
    if tsa_cert and covered < found.events:
        lines.append(f"Events {covered + 1} to {found.events} have no timestamp.")
    elif found.timestamps and not tsa_cert:
        lines.append(f"It has {counted(found.timestamps, 'timestamp')}; check with --tsa-cert.")
    _report(found, "\n".join(lines), as_json)


def print_scope(checked: tuple[str, ...], not_checked: tuple[str, ...]) -> None:
    for heading, items in (("Checked:", checked), ("Not checked:", not_checked)):
        say("\n  - ".join([heading, *items]), "dim")


def _report(found: messages.Finding, summary: str, as_json: bool) -> None:
    if as_json:
        print_json(found)
    elif not found.ok:
        say(f"FAILED: {found.problem}", "bold red")
    else:
        if found.authentic:
            say(f"Authentic: {summary}", "bold green")
        else:
            say(f"Intact, but not authenticated without --key: {summary}", "bold yellow")
        print_scope(found.checked, found.not_checked)
    if not found.authentic:
        raise typer.Exit(Exit.UNAUTHENTICATED if found.ok else Exit.FAILED_CHECK)
