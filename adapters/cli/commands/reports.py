"""`report`."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Annotated, Any

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.table import Format, print_table
from moothall.adapters.cli.output.terminal import print_document, print_json, say
from moothall.adapters.formats.report_layouts import (
    LAYOUTS,
    Layout,
    Report,
    blind_votes_line,
    usage_layout,
)
from moothall.adapters.formats.tables import csv_pieces, json_pieces
from moothall.application.messages.fields import parse
from moothall.application.messages.reports import AgreementReport, CountBlindVotes, Grouping, Period
from moothall.domain.errors import InvalidInput

_ROWS_AT_ONCE = 200  # a table is measured whole before it is printed


def report(
    name: Annotated[Report, Argument(case_sensitive=False, help="Which report.")],
    since: Annotated[str | None, Option(metavar="DATE", help="On or after.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="On or before.")] = None,
    workspace: args.OnlyIn = None,
    by: Annotated[
        Grouping | None, Option(case_sensitive=False, help="Group usage so, and not by model.")
    ] = None,
    shape: Annotated[Format, Option("--format", case_sensitive=False)] = Format.TABLE,
    as_json: args.Json = False,
) -> None:
    """Report on decisions, interventions, usage, agreement or the track record, across debates."""
    if by and name is not Report.USAGE:
        raise InvalidInput("--by groups only the report on usage.")
    period = parse(Period, since=since, until=until, workspace=workspace)
    layout, shape = usage_layout(by) if by else LAYOUTS[name], Format.JSON if as_json else shape
    with args.connect() as client, closing(client.query(layout.query(period=period))) as rows:
        if shape is Format.CSV:
            _print_pieces(csv_pieces(layout.line.model_fields, rows))
            return
        blind = client.query(CountBlindVotes(period=period)) if name is Report.AGREEMENT else None
        if shape is Format.TABLE:
            _print_tables(layout, rows)
            if changed := blind and blind_votes_line(blind):
                say(changed)
        elif blind:
            print_json(AgreementReport(rows=list(rows), blind_vote=blind))
        else:
            _print_pieces(json_pieces(rows))


def _print_pieces(pieces: Iterator[str]) -> None:
    for piece in pieces:
        print_document(piece)


def _print_tables(layout: Layout, rows: Iterator[Any]) -> None:
    empty = True
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        cells = map(layout.cells, batch)
        print_table(layout.words, layout.figures, cells, cut=layout.cut, spare=layout.spare)
        empty = False
    if empty:
        say("Nothing to report.")
    elif layout.legend:
        say(layout.legend, "dim")
