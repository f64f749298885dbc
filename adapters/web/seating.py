"""The seats that the form offers for each protocol, and who was put in them."""

from collections.abc import Collection
from typing import NamedTuple

from moothall.adapters.web.routing import Form
from moothall.application.inputs import parse
from moothall.application.queries import ListProtocols, protocols
from moothall.application.views import ProtocolInfo
from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE
from moothall.domain.seating import HUMAN
from moothall.domain.values import MAX_SEATS

SAME, NOBODY = ":same", ":nobody"
"""A seat's holder, in words that cannot be a model's name."""

_MEMBERS = {"round-robin": "debater", "committee": "member"}
_CHAIR = "Chair"
_FILLED, _OFFERED = 3, 5
_OPEN_TO_PEOPLE_ALONE = ("committee", "consult")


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
    members: list[str]
    seats: dict[str, str]
    """Empty for a debate that is driven by hand."""


def seating_plans(agents: int) -> list[Plan]:
    return [_plan(info, agents) for info in protocols(ListProtocols()).protocols]


def seating_from(form: Form, model: str, agents: Collection[str]) -> Seating:
    (info,) = protocols(parse(ListProtocols, name=form.text("protocol") or "council")).protocols
    members: list[str] = []
    seats: dict[str, str] = {}
    places = _plan(info, len(agents)).places
    for place in places:
        holder = form.text(place.field) or place.default
        if holder == NOBODY:
            continue
        taken = {name.casefold() for name in (*seats, SCRIBE, *(each.seat for each in places))}
        own_name = place.member and holder in agents and holder.casefold() not in taken
        seat = holder if own_name else place.seat
        seats[seat] = model if holder == SAME else holder
        members += [seat] if place.member else []
    if info.name in _MEMBERS and not members:
        raise InvalidInput(f"Seat at least one {_MEMBERS[info.name]}.")
    if info.name == "round-robin" and MODERATOR not in seats:
        seats[SCRIBE] = seats[members[0]]
    by_hand = info.name in _OPEN_TO_PEOPLE_ALONE and set(seats.values()) == {HUMAN}
    return Seating(info.name, members, {} if by_hand else seats)


def _plan(info: ProtocolInfo, agents: int) -> Plan:
    def place(seat: str, default: str = SAME, **kind: bool) -> Place:
        return Place(f"{info.name}-{seat}", seat, default, **kind)

    if noun := _MEMBERS.get(info.name):
        size = min(max(_OFFERED, agents), MAX_SEATS - 1)
        places = [
            place(f"{noun}-{n}", SAME if n <= _FILLED else NOBODY, optional=True, member=True)
            for n in range(1, size + 1)
        ]
        head = place(_CHAIR) if noun == "member" else place(MODERATOR, NOBODY, optional=True)
        return Plan(info.name, info.about, [*places, head])
    seats = () if info.definition.by_hand else info.definition.seats
    return Plan(info.name, info.about, [place(seat.name) for seat in seats])
