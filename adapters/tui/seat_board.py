"""The board that shows each seat's status and live text in an unfinished debate."""

import time

from rich.console import Group
from rich.table import Table
from rich.text import Text

from moothall.adapters.formats.phrases import spaced, without_json
from moothall.adapters.formats.styled import safe
from moothall.adapters.tui.live import Call, LiveRun
from moothall.application.messages.views import Ballot, DebateView, Failure, Turn
from moothall.domain.texts import shorten
from moothall.domain.values import MAX_SEATS

_SPINNER = "\u25d0\u25d3\u25d1\u25d2"
_LINE_CHARS = 200

Latest = dict[str, Turn | Ballot | Failure]


def latest_of(debate: DebateView) -> Latest:
    final = (ballot for ballot in debate.ballots if not ballot.opening)
    entries: list[Turn | Ballot | Failure] = [*debate.transcript, *final, *debate.failures]
    return {entry.seat: entry for entry in sorted(entries, key=lambda entry: entry.seq)}


def seat_board(debate: DebateView, latest: Latest, live: LiveRun | None, width: int) -> Group:
    table = Table.grid(padding=(0, 1), expand=True)
    for ratio in (None, None, 1):
        table.add_column(no_wrap=True, overflow="ellipsis", ratio=ratio)
    seats = list(dict.fromkeys([*(seat.name for seat in debate.seats), *list(latest)[-MAX_SEATS:]]))
    room = width - max(map(len, seats), default=0) - 4
    for seat in seats:
        call = live.calls.get(seat) if live else None
        mark, words = _speaking(call, room) if call else _silent(latest.get(seat))
        table.add_row(mark, safe(shorten(seat, 24), "bold" if call else ""), words)
    return Group(Text(), _phases(debate), Text(), table)


def _phases(debate: DebateView) -> Text:
    now = debate.next.phase if debate.next else None
    names = dict.fromkeys(debate.phases)
    return Text.assemble((" \u203a ", "dim")).join(
        safe(name, "bold cyan" if name == now else "dim") for name in names
    )


def _speaking(call: Call, room: int) -> tuple[Text, Text]:
    seconds = time.monotonic() - call.since
    state = f"{call.phase} {seconds:.0f}s  "
    tail = without_json(call.words)[-max(room - len(state), 1) :]
    words = safe(tail, "dim") if tail else safe(call.setback, "yellow")
    spinner = Text(_SPINNER[int(seconds * 5) % len(_SPINNER)], "cyan")
    return spinner, Text.assemble(safe(state, "cyan"), words)


def _silent(entry: Turn | Ballot | Failure | None) -> tuple[Text, Text]:
    if entry is None:
        return Text("\u00b7", "dim"), Text("yet to speak", "dim")
    if isinstance(entry, Failure):
        return Text("\u2717", "red"), safe(f"{entry.phase}: {spaced(entry.kind)}", "red")
    said = shorten(entry.content[:_LINE_CHARS], _LINE_CHARS) if isinstance(entry, Turn) else ""
    return Text("\u2713", "green"), Text.assemble(safe(f"{entry.phase}  "), safe(said, "dim"))
