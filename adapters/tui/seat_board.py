"""The board that shows each seat's status and live text in an unfinished debate."""

import textwrap
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from rich.cells import cell_len
from rich.console import Group
from rich.text import Text
from textual.geometry import Size

from moothall.adapters.formats.phrases import spaced
from moothall.adapters.formats.printable import visible
from moothall.adapters.formats.styled import COLOURS, safe
from moothall.adapters.tui.gist import gist
from moothall.application.messages.streams import AskedSeat
from moothall.application.messages.views import Ballot, DebateView, Failure, Turn
from moothall.domain.texts import shorten
from moothall.domain.values import MAX_SEATS

_SPINNER = "\u25d0\u25d3\u25d1\u25d2"
_LINE_CHARS, _NAME_CHARS = 200, 24
_MOST_LINES_A_SEAT = 6
_INDENT = "  "

Latest = dict[str, Turn | Ballot | Failure]


def latest_of(debate: DebateView) -> Latest:
    final = (ballot for ballot in debate.ballots if not ballot.opening)
    entries: list[Turn | Ballot | Failure] = [*debate.transcript, *final, *debate.failures]
    return {entry.seat: entry for entry in sorted(entries, key=lambda entry: entry.seq)}


def seat_board(debate: DebateView, latest: Latest, asked: Sequence[AskedSeat], room: Size) -> Group:
    """The seats that are being asked share the spare lines, for their words."""
    calls = {call.seat: call for call in asked}
    seats = list(dict.fromkeys([*(seat.name for seat in debate.seats), *list(latest)[-MAX_SEATS:]]))
    names = {seat: safe(shorten(seat, _NAME_CHARS)) for seat in seats}
    widest = max((name.cell_len for name in names.values()), default=0)
    lines = [Text(), _phases(debate), Text()]
    heading = len(lines) + (lines[1].cell_len > room.width)
    spare = (room.height - heading - len(seats)) // max(len(calls), 1)
    for seat, name in names.items():
        name.align("left", widest)
        call = calls.get(seat)
        mark, state = _speaking(call) if call else _silent(latest.get(seat))
        lines.append(Text.assemble(mark, " ", name, "  ", state, no_wrap=True, overflow="ellipsis"))
        if call:
            lines += _last_lines(call, room.width, min(max(spare, 1), _MOST_LINES_A_SEAT))
    return Group(*lines)


def _elapsed(seconds: float) -> str:
    minutes, rest = divmod(max(int(seconds), 0), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def _phases(debate: DebateView) -> Text:
    now = debate.next.phase if debate.next else None
    names = dict.fromkeys(debate.phases)
    return Text.assemble((" \u203a ", "dim")).join(
        safe(name, "bold cyan" if name == now else "dim") for name in names
    )


def _speaking(call: AskedSeat) -> tuple[Text, Text]:
    seconds = (datetime.now(UTC) - call.since).total_seconds()
    spinner = Text(_SPINNER[int(seconds * 5) % len(_SPINNER)], "cyan")
    return spinner, safe(f"{call.step.phase} {_elapsed(seconds)}", "cyan")


def _last_lines(call: AskedSeat, width: int, count: int) -> Iterator[Text]:
    """Once there are words, always `count` lines, so that the seats below stay where they are."""
    if words := visible(" ".join(call.words.split())):
        cells = 1 if cell_len(words) <= len(words) else 2  # textwrap counts characters
        lines = textwrap.wrap(words, max((width - len(_INDENT)) // cells, 1))[-count:]
        for line in lines + [""] * (count - len(lines)):
            yield Text(_INDENT + line, "dim", no_wrap=True)
    elif call.setback:
        yield Text(f"{_INDENT}{spaced(call.setback)}; asking again", "yellow")


def _silent(entry: Turn | Ballot | Failure | None) -> tuple[Text, Text]:
    if entry is None:
        return Text("\u00b7", "dim"), Text("yet to speak", "dim")
    if isinstance(entry, Failure):
        return Text("\u2717", "red"), safe(f"{entry.phase}: {spaced(entry.kind)}", "red")
    if isinstance(entry, Turn):
        said = safe(gist(entry.content, _LINE_CHARS), "dim")
    else:
        said = safe(shorten(entry.vote, _LINE_CHARS), COLOURS.get(entry.vote, "dim"))
    return Text("\u2713", "green"), Text.assemble(safe(f"{entry.phase}  "), said)
