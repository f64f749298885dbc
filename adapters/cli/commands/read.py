"""`list`, `show`, `log`, `export` and `protocols`."""

import sys
from pathlib import Path
from typing import Annotated

from rich.table import Table
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.debate import print_debate
from moothall.adapters.cli.output.next_steps import explain_unfinished
from moothall.adapters.cli.output.terminal import console, print_document, print_json, say
from moothall.adapters.exports.tracked_files import save_export
from moothall.adapters.formats.export import ExportDebate, Format, export
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.oversight_phrases import oversight_marks
from moothall.adapters.formats.phrases import clock, event_detail, redaction_line
from moothall.adapters.formats.protocol_file import to_toml
from moothall.adapters.formats.styled import safe
from moothall.application.catalogue import protocols
from moothall.application.messages.fields import parse
from moothall.application.messages.past_states import GetDebateAt, GetPrompt
from moothall.application.messages.queries import GetDebate, GetLog, ListDebates, ListProtocols
from moothall.application.messages.workspaces import ListWorkspaces
from moothall.domain.errors import InvalidInput
from moothall.domain.lifecycle import Status
from moothall.domain.texts import shorten

_COLUMN_GAP = 2
_NARROWEST_COLUMN = 8


def list_debates(
    status: Annotated[Status | None, Option(case_sensitive=False, help="Only these.")] = None,
    workspace: args.OnlyIn = None,
    tag: Annotated[str | None, Option(help="Only those with this tag.")] = None,
    limit: Annotated[int, Option(help="How many to print.")] = 50,
    page_token: Annotated[str | None, Option(help="Where the last listing stopped.")] = None,
    as_json: args.Json = False,
) -> None:
    """List debates, newest first."""
    query = parse(
        ListDebates, status=status, limit=limit, page_token=page_token, workspace=workspace, tag=tag
    )
    with args.connect() as client:
        page, several = client.query(query), len(client.query(ListWorkspaces()).workspaces) > 1
    if as_json:
        print_json(page)
        return
    if not page.debates:
        say('No debates here. Start one: moothall ask "Should we ...?"')
        return
    table = _table(
        "id", *(["workspace"] if several else []), "opened (UTC)", "protocol", "status", "topic"
    )
    for debate in page.debates:
        outcome = outcome_label(debate)
        standing = f"{debate.status}: {shorten(outcome, 20)}" if outcome else debate.status
        standing += " (superseded)" if debate.superseded_by else ""
        standing = "\n".join([standing, *oversight_marks(debate)])
        protocol = debate.protocol + (" (offline)" if debate.offline else "")
        protocol += " (imported)" if debate.imported_from else ""
        opened = debate.opened_at[:16].replace("T", " ")
        names = (debate.id, debate.workspace) if several else (debate.id,)
        table.add_row(*map(safe, (*names, opened, protocol, standing, shorten(debate.topic, 80))))
    _wrap_if_cramped(table)
    console().print(table)
    if page.next_page_token:
        say(f"There are more: add --page-token {page.next_page_token}", "dim")


def show(
    debate_id: args.Id,
    at: Annotated[
        str | None, Option(metavar="SEQ|TIME", help="As it stood after this event, or then.")
    ] = None,
    prompt: Annotated[
        int | None, Option(metavar="INDEX", help="What the speaker of this turn was shown.")
    ] = None,
    prompt_event: Annotated[
        int | None, Option(metavar="SEQ", help="The same for a ballot, by its number in `log`.")
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Print a debate's decision and transcript."""
    if sum(given is not None for given in (at, prompt, prompt_event)) > 1:
        raise InvalidInput("Give only one of --at, --prompt and --prompt-event.")
    if prompt is not None or prompt_event is not None:
        _show_prompt(parse(GetPrompt, id=debate_id, index=prompt, event=prompt_event), as_json)
        return
    query = (
        parse(GetDebate, id=debate_id) if at is None else parse(GetDebateAt, id=debate_id, at=at)
    )
    debate = args.query(query)
    if as_json:
        print_json(debate)
        return
    print_debate(debate, transcript=True)
    if at is None:
        explain_unfinished(debate)
    else:
        say(f"As it stood after event {debate.version}, at {debate.updated_at}.", "yellow")


def _show_prompt(query: GetPrompt, as_json: bool) -> None:
    prompt = args.query(query)
    if as_json:
        print_json(prompt)
        return
    reply = f"Event {prompt.seq}" if prompt.index is None else f"Turn {prompt.index}"
    say(f"{reply}: what {prompt.seat} ({prompt.model}) was shown", "bold")
    if prompt.proved:
        say("It matches the commitment that was recorded with the reply.", "green")
    if not prompt.exact:
        say("Some of its texts have been erased since.", "yellow")
    for heading, words in (("System", prompt.system), ("User", prompt.user)):
        say(f"\n--- {heading} ---", "dim")
        say(words)


def log(debate_id: args.Id, as_json: args.Json = False) -> None:
    """Print a debate's events. With --json, their texts too, raw replies included."""
    query = parse(GetLog, id=debate_id)
    found = args.query(query)
    if as_json:
        print_json(found)
        return
    table = _table("seq", "time (UTC)", "event", "actor", "hash", "detail")
    erased = {redaction.seq: redaction_line(redaction) for redaction in found.redactions}
    for event in found.events:
        detail = erased.get(event.seq) or event_detail(event.data)
        actor, time = f"{event.actor.kind} {event.actor.name}", clock(event.at)
        row = (str(event.seq), time, event.type, actor, event.hash[:8], detail)
        table.add_row(*map(safe, row))
    console().print(table)


def export_debate(
    debate_id: args.Id,
    format_: Annotated[Format, Option("--format", case_sensitive=False)] = Format.JSON,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE")] = None,
    seal: Annotated[bool, Option("--seal", help="Add a hash to an OCTAVE transcript.")] = False,
    withhold: Annotated[
        list[int] | None, Option(metavar="INDEX", help="Leave this turn's words out of a bundle.")
    ] = None,
) -> None:
    """Write a debate as JSON, Markdown, an ADR, an artifact, OCTAVE, HTML or a signed bundle."""
    request = parse(ExportDebate, id=debate_id, format=format_, seal=seal, withhold=withhold)
    with args.connect() as client:
        if output:
            save_export(client, request, output)
            return
        content = export(client, request).content
    if format_ is Format.OCTAVE and sys.stdout.isatty():
        say(content)  # OCTAVE has no escapes for control characters
    else:
        print_document(content)


def list_protocols(
    name: Annotated[str | None, Argument(metavar="NAME", help="Print this one as TOML.")] = None,
    as_json: args.Json = False,
) -> None:
    """List the protocols, or print one as a starting point for your own."""
    found = protocols(parse(ListProtocols, name=name))
    if as_json:
        print_json(found)
    elif name:
        print_document(to_toml(found.protocols[0]))
    else:
        table = _table("name", "shape")
        for protocol in found.protocols:
            table.add_row(protocol.name, protocol.about)
        console().print(table)


def _table(*headings: str) -> Table:
    """A table in which only the last column wraps, so that ids are never cut."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, no_wrap=heading != headings[-1], overflow="fold")
    return table


def _wrap_if_cramped(table: Table) -> None:
    """A long id, as an expired debate's is, may leave the last column no room and cut others."""
    out = console()
    taken = sum(
        max(out.measure(cell).maximum for cell in (column.header, *column.cells)) + _COLUMN_GAP
        for column in table.columns[:-1]
    )
    if out.width - taken < _NARROWEST_COLUMN:
        for column in table.columns[1:]:
            column.no_wrap = False
