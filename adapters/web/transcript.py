"""A debate's transcript for display: ordered, grouped under headings and split into pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from moothall.adapters.formats.phrases import capitalised, spaced
from moothall.adapters.formats.votes import separate_ballots
from moothall.adapters.web.paging import Paging, page_of_row
from moothall.application.messages.views import Ballot, DebateView, Failure, Interjection, Turn
from moothall.domain.errors import NotFound
from moothall.domain.protocols.definition import Grouping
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


def page_of(
    debate: DebateView, grouping: Mapping[str, Grouping], number: int | None = None, span: int = 1
) -> Page:
    """A page of the transcript: the last by default, and the nearest if out of range."""
    items = _items(debate, grouping)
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


def _items(debate: DebateView, grouping: Mapping[str, Grouping] | None = None) -> list[Item]:
    ballots = separate_ballots(debate)
    entries: list[Entry] = [*debate.transcript, *ballots, *debate.failures, *debate.interjections]
    items, heading = [], ""
    for entry in sorted(entries, key=lambda entry: entry.seq):
        if grouping and not isinstance(entry, Interjection):
            heading = _heading(grouping[entry.phase], entry.phase, entry.round)
        moderating = not isinstance(entry, Interjection) and entry.seat == MODERATOR
        items.append(Item(_KINDS[type(entry)], entry, heading, moderating))
    return items


def _heading(grouping: Grouping, phase: str, number: int) -> str:
    name = capitalised(spaced(phase))
    return {
        "none": "",
        "round": f"Round {number}",
        "phase": name,
        "phase_and_round": f"{name}, round {number}" if number > 1 else name,
    }[grouping]
