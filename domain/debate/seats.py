"""Who holds each seat: a model, or a person or outside agent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle

from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Holder, Model, Price
from moothall.domain.values import MAX_NAME_CHARS

HUMAN = "human"
"""Said in place of a model's name, for a seat that a person or outside agent holds."""


@dataclass(frozen=True)
class Seating:
    dealt: Sequence[Model | None] = ()
    named: Mapping[str, Model | None] = field(default_factory=dict)
    fallback: Model | None = None
    prices: Sequence[Price] = ()
    """For a debate that is already open, which takes those that it lacks."""

    def every_model(self) -> list[Model]:
        return [model for model in (*self.dealt, *self.named.values(), self.fallback) if model]


def is_human(name: str) -> bool:
    return name.casefold() == HUMAN


def seat_holders(seats: Sequence[str], seating: Seating) -> tuple[Holder, ...]:
    """Named seats get their own holder; the rest get the unnamed models in rotation, or people."""
    named = named_holders(seats, seating.named)
    rest = [seat for seat in seats if seat not in named]
    if len(seating.dealt) > max(len(rest), 1):
        raise InvalidInput(
            f"{len(seating.dealt)} models cannot share {len(rest)} seats; name fewer."
        )
    models = named | dict(zip(rest, cycle(seating.dealt or [None]), strict=False))
    return tuple(Holder(seat=seat, model=models[seat]) for seat in seats)


def named_holders(
    seats: Sequence[str], named: Mapping[str, Model | None]
) -> dict[str, Model | None]:
    """The same holders, under the seats' own spelling."""
    spelling = {seat.casefold(): seat for seat in seats}
    for name in named:
        if name.casefold() not in spelling:
            raise InvalidInput(f"There is no seat named '{name}'; choose from {', '.join(seats)}.")
    return {spelling[name.casefold()]: model for name, model in named.items()}


def seats_named_after(names: Sequence[str], reserved: Iterable[str]) -> list[str]:
    """A seat name for each name, numbered if another seat already has it."""
    taken, seats = set(map(str.casefold, reserved)), []
    for name in names:
        endings = ("" if number == 1 else f" ({number})" for number in count(1))
        choices = (name.strip()[: MAX_NAME_CHARS - len(ending)] + ending for ending in endings)
        seats.append(next(seat for seat in choices if seat.casefold() not in taken))
        taken.add(seats[-1].casefold())
    return seats
