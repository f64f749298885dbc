"""`search`."""

from typing import Annotated

from rich.padding import Padding
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import console, print_json, say
from moothall.adapters.exports.decision_folder import decisions_on_file
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.styled import safe
from moothall.application.messages.fields import parse
from moothall.application.messages.search import Hit, Search, SearchWithFiles
from moothall.domain.lifecycle import Status
from moothall.domain.search.words import SNIPPET_CHARS
from moothall.domain.texts import shorten
from moothall.domain.values import WHOLE_STORE


def search(
    words: Annotated[list[str], Argument(metavar="QUERY", help="Any of these words may match.")],
    status: Annotated[Status | None, Option(case_sensitive=False, help="Only these.")] = None,
    protocol: Annotated[str | None, Option(help="Only debates held this way.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Concluded on or after.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Concluded on or before.")] = None,
    workspace: args.OnlyIn = None,
    limit: Annotated[int, Option(help="How many to print.")] = 10,
    as_json: args.Json = False,
) -> None:
    """Find concluded debates and decision files, best match first."""
    filters = {"status": status, "protocol": protocol, "since": since, "until": until}
    query = parse(Search, query=" ".join(words), limit=limit, workspace=workspace, **filters)
    # A decision file is in no workspace.
    files = decisions_on_file() if query.workspace in (None, WHOLE_STORE) else []
    found = args.query(SearchWithFiles(**dict(query), files=files))
    if as_json:
        print_json(found)
        return
    if not found.hits:
        say("No concluded debate matches.")
    for hit in found.hits:
        _print_hit(hit)


def _print_hit(hit: Hit) -> None:
    topic = shorten(hit.topic, SNIPPET_CHARS)
    source = hit.protocol or "file only, unverified"
    outcome = outcome_label(hit)
    facts = (
        f"{hit.status}: {shorten(outcome, 40)}" if outcome else hit.status,
        "superseded" if hit.superseded_by else "",
        f"{source} (offline)" if hit.offline else source,
        hit.decided_at[:10],
        f"score {hit.score:.2f} from {', '.join(hit.matched)}",
    )
    passage = shorten(hit.synthesis, SNIPPET_CHARS) if hit.snippet == topic else hit.snippet
    out = console()
    out.print(safe(hit.id, "bold cyan"), safe(topic, "bold"), sep="  ")
    for line in (
        safe(" \u00b7 ".join(filter(None, facts)), "dim"),
        safe(passage),
        safe(hit.file or "", "dim"),
    ):
        if line:
            out.print(Padding.indent(line, 2))
    out.print()
