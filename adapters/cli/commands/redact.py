"""`redact` and `delete`: erasing a text, a whole debate, or every text that holds some words."""

from dataclasses import dataclass
from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.erasure import finish_bulk, match_line, name_copies, report_sweep
from moothall.adapters.cli.output.terminal import Exit, print_json, say, warn
from moothall.adapters.formats.phrases import counted, whose_turn
from moothall.application.messages.commands import DeleteDebate, Redact
from moothall.application.messages.erasure import FinishErasures, Matches, RedactMatching
from moothall.application.messages.fields import parse
from moothall.application.messages.views import Receipt
from moothall.domain.errors import InvalidInput

_SECTIONS = (
    "topic, title, options, context, tags, language, templates, synthesis, key, hindsight, id"
)

Forks = Annotated[bool, Option("--forks", help="Erase the copies in its forks too.")]


@dataclass
class Target:
    debate_id: Annotated[str | None, Argument(metavar="ID", help="The debate's id.")] = None
    turn: Annotated[int | None, Argument(metavar="TURN", help="A turn's index, from 0.")] = None
    event: Annotated[int | None, Option(help="Or an event's number, from `moothall log`.")] = None
    section: Annotated[str | None, Option(help=f"Or {_SECTIONS}.")] = None
    document: Annotated[int | None, Option(help="Or one context document, from 0.")] = None
    commitment: Annotated[str | None, Option(help="Or any text, from `log --json`.")] = None
    all: Annotated[bool, Option("--all", help="Or the whole debate, with its id.")] = False
    forks: Forks = False
    expected_version: args.ExpectedVersion = None
    idempotency_key: args.IdempotencyKey = None


def redact(
    target: Target,
    reason: Annotated[str | None, Option(help="Why; it goes on the record.")] = None,
    matching: Annotated[
        str | None, Option(metavar="TEXT", help="List every text that holds this; - for stdin.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Erase what --matching lists.")] = False,
    workspace: Annotated[
        str | None, Option(metavar="NAME", help="With --matching: only in this workspace.")
    ] = None,
    pending: Annotated[bool, Option("--pending", help="Finish earlier erasures.")] = False,
    as_json: args.Json = False,
) -> None:
    """Erase a text and all that its debate copied from it. The record still verifies."""
    if workspace is not None and matching is None:
        raise InvalidInput("--workspace narrows only --matching.")
    if pending:
        if (target, matching, reason) != (Target(), None, None):
            raise InvalidInput("--pending erases nothing new, so it takes no target or reason.")
        _finish(as_json)
    elif matching is None:
        _redact(target, reason, as_json)
    elif target != Target(target.debate_id):
        raise InvalidInput("--matching takes at most a debate's id, and no other target.")
    else:
        text = args.text_or_stdin(matching)
        fields = {"text": text, "id": target.debate_id, "erase": yes, "reason": reason}
        _match(parse(RedactMatching, workspace=workspace, **fields), as_json)


def delete(change: args.Change, reason: args.Reason, forks: Forks = False) -> None:
    """Stop a debate, erase all its texts and take it out of every listing. Its events stay."""
    command = parse(DeleteDebate, **change.fields(), reason=reason, forks=forks)
    receipt, _ = args.execute(command, change.idempotency_key)
    if change.as_json:
        print_json(receipt)
    else:
        say(f"Deleted, with {counted(len(receipt.erased), 'text')}; its events are {receipt.id}.")
        _name_related(receipt)
        name_copies(receipt.out_of_reach)
    _report_receipt(receipt)


def _redact(target: Target, reason: str | None, as_json: bool) -> None:
    fields = dict(vars(target))
    key = fields.pop("idempotency_key")
    command = parse(Redact, id=fields.pop("debate_id"), reason=reason, **fields)
    receipt, _ = args.execute(command, key)
    if as_json:
        print_json(receipt)
    else:
        say(f"Erased {counted(len(receipt.erased), 'text')}. {whose_turn(receipt)}")
        if receipt.id != command.id:
            say(f"The debate now goes by {receipt.id}.")
        _name_related(receipt)
        say("A speaker's quotation is a text of its own; find those with --matching.")
        name_copies(receipt.out_of_reach)
    _report_receipt(receipt)


def _match(command: RedactMatching, as_json: bool) -> None:
    found = args.execute(command)
    if as_json:
        print_json(found)
    else:
        kept = _kept_by_holds(found)
        for match in found.matches:
            say(match_line(match) + ("  (held)" if match.commitment in kept else ""))
        if not found.matches:
            say("No text holds that.")
        elif command.erase:
            say(f"Erased {counted(len(found.erased), 'text')}.")
        else:
            texts = counted(len(found.matches), "text")
            say(f"Found {texts} and changed nothing; to erase, add --yes and --reason.")
        name_copies(found.out_of_reach)
    finish_bulk(found.held, found.swept, erased=command.erase, as_json=as_json)


def _kept_by_holds(found: Matches) -> set[str]:
    """A follow-up's hold keeps only what it copied, which a preview does not single out."""
    held = {hold.stream for hold in found.held if found.swept or hold.by == hold.id}
    return {each.commitment for each in found.matches if each.stream in held} - set(found.erased)


def _finish(as_json: bool) -> None:
    swept = args.execute(FinishErasures())
    if as_json:
        print_json(swept)
    elif swept.scrub == "done":
        say("No erasure is pending.")
    report_sweep(swept.scrub, swept.files)
    if swept.scrub == "pending":
        raise typer.Exit(Exit.REFUSED)


def _name_related(receipt: Receipt) -> None:
    remedy = f"repeat this for {receipt.id} with --forks"
    for follow_up in receipt.follow_ups:
        say(f"Erased the copy in the follow-up {follow_up} too.")
    for fork in receipt.forks:
        if fork.erased:
            say(f"Erased the copy in the fork {fork.id} too.")
        else:
            say(f"The fork {fork.id} still has its own copy; to erase it, {remedy}.", "yellow")


def _report_receipt(receipt: Receipt) -> None:
    warn(receipt.warnings)
    report_sweep(receipt.scrub, receipt.files)
