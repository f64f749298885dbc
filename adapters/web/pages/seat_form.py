"""The seats that the form offers for each protocol, and who was put in them."""

from collections.abc import Collection
from typing import NamedTuple

from moothall.adapters.web.forms import Form
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ListProtocols
from moothall.application.messages.views import ProtocolInfo
from moothall.application.read_models.queries import protocols
from moothall.domain.debate.seats import seats_named_after
from moothall.domain.protocols.catalogue import CHAIR, DEFAULT_SIZE, MEMBERS_ARE
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE
from moothall.domain.values import MAX_SEATS

SAME, NOBODY = ":same", ":nobody"
"""A seat's holder, in words that cannot be a model's name."""

_OFFERED = 5


class Place(NamedTuple):
    field: str
    seat: str
    default: str
    optional: bool = False
    member: bool = False


class Plan(NamedTuple):
    protocol: str
    about: str
    places: list[Place]


class Seating(NamedTuple):
    protocol: str
    members: list[str] | None
    seats: dict[str, str]


def seating_plans(agents: int) -> list[Plan]:
    return [_plan(info, agents) for info in protocols(ListProtocols()).protocols]


def seating_from(form: Form, model: str, agents: Collection[str]) -> Seating:
    (info,) = protocols(parse(ListProtocols, name=form.text("protocol") or "council")).protocols
    chosen = {
        place: holder
        for place in _plan(info, len(agents)).places
        if (holder := form.text(place.field) or place.default) != NOBODY
    }
    others = {place.seat: holder for place, holder in chosen.items() if not place.member}
    members = [(place.seat, holder) for place, holder in chosen.items() if place.member]
    names = seats_named_after(
        [holder if holder in agents else seat for seat, holder in members],
        reserved=(*others, MODERATOR, SCRIBE),
    )
    seats = dict(zip(names, (holder for _, holder in members), strict=True)) | others
    seats = {seat: model if holder == SAME else holder for seat, holder in seats.items()}
    return Seating(info.name, names if info.name in MEMBERS_ARE else None, seats)


def _plan(info: ProtocolInfo, agents: int) -> Plan:
    def place(seat: str, default: str = SAME, **kind: bool) -> Place:
        return Place(f"{info.name}-{seat}", seat, default, **kind)

    if noun := MEMBERS_ARE.get(info.name):
        size = min(max(_OFFERED, agents), MAX_SEATS - 1)
        places = [
            place(f"{noun}-{n}", SAME if n <= DEFAULT_SIZE else NOBODY, optional=True, member=True)
            for n in range(1, size + 1)
        ]
        head = place(CHAIR) if info.name == "committee" else place(MODERATOR, NOBODY, optional=True)
        return Plan(info.name, info.about, [*places, head])
    seats = () if info.definition.by_hand else info.definition.seats
    return Plan(info.name, info.about, [place(seat.name) for seat in seats])
