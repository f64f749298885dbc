"""A debate's transcript as a reader meets it: in order, under headings, a page at a time."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from moothall.adapters.formats.phrases import capitalised, spaced
from moothall.adapters.formats.votes import separate_ballots
from moothall.adapters.web.paging import Paging, page_of_row
from moothall.application.messages.views import Ballot, DebateView, Failure, Interjection, Turn
from moothall.domain.errors import NotFound
from moothall.domain.protocols.round_robin import MODERATOR

PAGE_SIZE = 50

Entry = Turn | Ballot | Failure | Interjection
Kind = Literal["turn", "ballot", "failure", "interjection"]

_KINDS: dict[type[Entry], Kind] = {
    Turn: "turn",
    Ballot: "ballot",
    Failure: "failure",
    Interjection: "interjection",
}
_OUTSIDE_ROUNDS = ("opening", "closing", "summary")


class Item(NamedTuple):
    kind: Kind
    entry: Entry
    heading: str
    moderating: bool


@dataclass(frozen=True)
class Page:
    number: int
    until: int
    """The last of the pages that this one spans."""
    last: int
    sections: list[tuple[str, list[Item]]]


def page_of(debate: DebateView, number: int | None = None, span: int = 1) -> Page:
    """With no number, the last. One past either end gives the nearest."""
    items = _items(debate)
    paging = Paging.nearest(number, len(items), PAGE_SIZE)
    until = min(paging.last, paging.number + span - 1)
    shown = items[paging.rows.start : until * PAGE_SIZE]
    sections = [(name, list(group)) for name, group in groupby(shown, lambda item: item.heading)]
    return Page(paging.number, until, paging.last, sections)


def page_holding(debate: DebateView, seq: int) -> int:
    return page_of_row(sum(item.entry.seq < seq for item in _items(debate)), PAGE_SIZE)


def item_at(debate: DebateView, seq: object) -> Item:
    for item in _items(debate):
        if item.entry.seq == seq:
            return item
    raise NotFound("The transcript has no such entry.")


def _items(debate: DebateView) -> list[Item]:
    ballots = separate_ballots(debate)
    entries: list[Entry] = [*debate.transcript, *ballots, *debate.failures, *debate.interjections]
    items, heading = [], ""
    for entry in sorted(entries, key=lambda entry: entry.seq):
        if not isinstance(entry, Interjection):
            heading = _heading(debate, entry.phase, entry.round)
        moderating = not isinstance(entry, Interjection) and entry.seat == MODERATOR
        items.append(Item(_KINDS[type(entry)], entry, heading, moderating))
    return items


def _heading(debate: DebateView, phase: str, number: int) -> str:
    """Where speakers take turns one by one, a heading for each phase would be one for each turn."""
    if phase == "turn":
        return "" if debate.protocol == "mediated" else f"Round {number}"
    if debate.protocol == "round-robin" and phase not in _OUTSIDE_ROUNDS:
        return f"Round {number}"
    name = capitalised(spaced(phase))
    by_round = number > 1 and not debate.by_hand and phase not in _OUTSIDE_ROUNDS
    return f"{name}, round {number}" if by_round else name
