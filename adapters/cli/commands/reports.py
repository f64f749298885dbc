"""`report`."""

from collections.abc import Iterator
from contextlib import closing
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

from rich.table import Table
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import console, print_document, say
from moothall.adapters.formats.report_layouts import LAYOUTS, Layout, Report
from moothall.adapters.formats.styled import safe
from moothall.adapters.formats.tables import csv_pieces, json_pieces
from moothall.application.messages.fields import parse
from moothall.application.messages.reports import Period

_ROWS_AT_ONCE = 200  # a table is measured whole before it is printed


class Shape(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def report(
    name: Annotated[Report, Argument(case_sensitive=False, help="Which report.")],
    since: Annotated[str | None, Option(metavar="DATE", help="On or after.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="On or before.")] = None,
    shape: Annotated[Shape, Option("--format", case_sensitive=False)] = Shape.TABLE,
    as_json: args.Json = False,
) -> None:
    """Report on decisions, interventions, usage or agreement, across debates."""
    period, layout = parse(Period, since=since, until=until), LAYOUTS[name]
    with args.connect() as client, closing(client.query(layout.query(period=period))) as rows:
        if as_json or shape is Shape.JSON:
            pieces = json_pieces(rows)
        elif shape is Shape.CSV:
            pieces = csv_pieces(layout.line.model_fields, rows)
        else:
            _print_table(layout, rows)
            return
        for piece in pieces:
            print_document(piece)


def _print_table(layout: Layout, rows: Iterator[Any]) -> None:
    empty = True
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        table = Table(box=None, pad_edge=False, header_style="dim")
        for heading in layout.words:
            table.add_column(heading, overflow="fold")
        for heading in layout.figures:
            table.add_column(heading, justify="right", overflow="fold")
        for row in batch:
            table.add_row(*map(safe, layout.cells(row)))
        console().print(table)
        empty = False
    if empty:
        say("Nothing to report.")
    elif layout.legend:
        say(layout.legend, "dim")
