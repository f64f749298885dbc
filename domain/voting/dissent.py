"""How a counted ballot stands to the outcome."""

from typing import Literal

from moothall.domain.events.fields import Choice, Outcome
from moothall.domain.voting.tally import matching

Stance = Literal["agreed", "dissented", "undecided"]


def stance(choice: Choice, outcome: Outcome | int | None) -> Stance:
    """Where nothing won, there is nothing to dissent from."""
    if outcome is None:
        return "undecided"
    return "agreed" if choice == matching(outcome) else "dissented"
