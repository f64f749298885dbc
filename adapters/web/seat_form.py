"""The seats that the form offers for each protocol, and who was put in them."""

from collections.abc import Collection
from typing import NamedTuple

from moothall.adapters.web.forms import Form
from moothall.application.catalogue import seat_plans
from moothall.domain.debate.seats import seats_named_after
from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.catalogue import (
    DEFAULT_SIZE,
    SeatPlan,
    seat_plan,
)
from moothall.domain.values import MAX_SEATS

SAME, NOBODY = ":same", ":nobody"
"""Special choices for a seat's holder, spelled so that they cannot be a model's name."""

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
    plan: SeatPlan
    members: list[str] | None
    seats: dict[str, str]


def seating_plans(agents: int) -> list[Plan]:
    return [Plan(plan.protocol, plan.about, _places(plan, agents)) for plan in seat_plans()]


def seating_from(form: Form, protocol: str, model: str, agents: Collection[str]) -> Seating:
    plan = seat_plan(protocol)
    chosen = {
        place: holder
        for place in _places(plan, len(agents))
        if (holder := form.text(place.field) or place.default) != NOBODY
    }
    others = {place.seat: holder for place, holder in chosen.items() if not place.member}
    members = [(place.seat, holder) for place, holder in chosen.items() if place.member]
    if plan.member and not members:
        first = _places(plan, len(agents))[0].field
        raise InvalidInput(f"Nobody is seated; choose at least one {plan.member}.").about(first)
    wanted = [holder if holder in agents else seat for seat, holder in members]
    names = seats_named_after(wanted, plan.reserved)
    seats = dict(zip(names, (holder for _, holder in members), strict=True)) | others
    seats = {seat: model if holder == SAME else holder for seat, holder in seats.items()}
    return Seating(plan, names if plan.member else None, seats)


def _places(plan: SeatPlan, agents: int) -> list[Place]:
    def place(seat: str, default: str = SAME, **kind: bool) -> Place:
        return Place(f"{plan.protocol}-{seat}", seat, default, **kind)

    size = min(max(_OFFERED, agents), MAX_SEATS - 1) if plan.member else 0
    return [
        *(
            place(
                f"{plan.member}-{n}",
                SAME if n <= DEFAULT_SIZE else NOBODY,
                optional=True,
                member=True,
            )
            for n in range(1, size + 1)
        ),
        *map(place, plan.seats),
        *(place(seat, NOBODY, optional=True) for seat in plan.optional),
    ]
