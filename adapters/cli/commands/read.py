"""`list`, `show`, `log`, `export` and `protocols`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.debate import Detail, print_debate
from moothall.adapters.cli.output.next_steps import explain_unfinished, offer_next_steps
from moothall.adapters.cli.output.table import print_table
from moothall.adapters.cli.output.terminal import Exit, print_document, print_json, say
from moothall.adapters.exports.tracked_files import save_export
from moothall.adapters.formats.export import ExportDebate, Format, export
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.oversight_phrases import oversight_marks
from moothall.adapters.formats.phrases import clock, event_detail, redaction_line
from moothall.adapters.formats.protocol_file import to_toml
from moothall.application.catalogue import protocols
from moothall.application.messages.fields import parse
from moothall.application.messages.past_states import GetDebateAt, GetPrompt
from moothall.application.messages.queries import GetDebate, GetLog, ListDebates, ListProtocols
from moothall.application.messages.views import DebateSummary, DebateView
from moothall.application.messages.workspaces import ListWorkspaces
from moothall.domain.errors import InvalidInput
from moothall.domain.lifecycle import Status
from moothall.domain.texts import shorten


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
    place = ["workspace"] if several else []
    print_table(
        ["id", *place, "opened (UTC)", "protocol", "status", "topic"],
        (),
        (
            [each.id, *([each.workspace] if several else []), *_listed(each)]
            for each in page.debates
        ),
        cut=[*place, "protocol", "status", "topic"],
        spare=["opened (UTC)", *place, "protocol"],
    )
    if page.next_page_token:
        say(f"There are more: add --page-token {page.next_page_token}", "dim")


def _listed(debate: DebateSummary) -> list[str]:
    outcome = outcome_label(debate)
    standing = f"{debate.status}: {shorten(outcome, 20)}" if outcome else debate.status
    standing += " (superseded)" if debate.superseded_by else ""
    protocol = debate.protocol + (" (offline)" if debate.offline else "")
    protocol += " (imported)" if debate.imported_from else ""
    marked = ", ".join([standing, *oversight_marks(debate)])
    return [clock(debate.opened_at)[:16], protocol, marked, shorten(debate.topic, 80)]


def show(
    debate_id: args.Id,
    decision: Annotated[
        bool, Option("--decision", help="The decision alone; exit 3 if there is none.")
    ] = False,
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
        if decision:
            raise InvalidInput("Give either --decision or a prompt to show.")
        _show_prompt(parse(GetPrompt, id=debate_id, index=prompt, event=prompt_event), as_json)
        return
    query = (
        parse(GetDebate, id=debate_id) if at is None else parse(GetDebateAt, id=debate_id, at=at)
    )
    debate = args.query(query)
    if decision:
        _show_decision(debate, as_json)
    elif as_json:
        print_json(debate)
    else:
        print_debate(debate, Detail.TRANSCRIPT)
        if at is None:
            explain_unfinished(debate)
            offer_next_steps(debate, transcript=False)
    if at is not None and not as_json:
        say(f"As it stood after event {debate.version}, at {debate.updated_at}.", "yellow")


def _show_decision(debate: DebateView, as_json: bool) -> None:
    if debate.decision is None:
        standing = debate.status.replace("_", "-")
        say(f"There is no decision: the debate is {standing}.", "yellow", stderr=True)
        raise typer.Exit(Exit.UNFINISHED)
    if as_json:
        print_json(debate.decision)
    else:
        print_debate(debate, Detail.DECISION)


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
    rows = []
    erased = {redaction.seq: redaction_line(redaction) for redaction in found.redactions}
    for event in found.events:
        detail = erased.get(event.seq) or event_detail(event.data)
        actor, time = f"{event.actor.kind} {event.actor.name}", clock(event.at)
        rows.append((str(event.seq), time, event.type, actor, event.hash[:8], detail))
    headings = ("seq", "time (UTC)", "event", "actor", "hash", "detail")
    print_table(headings, (), rows, cut=("actor", "detail"), spare=("hash", "time (UTC)"))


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
        rows = ((protocol.name, protocol.about) for protocol in found.protocols)
        print_table(("name", "shape"), (), rows, cut=["shape"])
