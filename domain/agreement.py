"""How a counted ballot stands to the outcome."""

from typing import Literal

from moothall.domain.tally import matching
from moothall.domain.terms import Choice, Outcome

Stance = Literal["agreed", "dissented", "undecided"]


def stance(choice: Choice, outcome: Outcome | int | None) -> Stance:
    """Where nothing won, there is nothing to dissent from."""
    if outcome is None:
        return "undecided"
    return "agreed" if choice == matching(outcome) else "dissented"
