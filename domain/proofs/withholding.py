"""What a bundle must leave out for a turn's words to stay out of it."""

from collections.abc import Iterable

from moothall.domain.debate import Debate
from moothall.domain.moderation import erased_with, texts_of_turn


def withheld_with(debate: Debate, turns: Iterable[int]) -> list[str]:
    """The commitments that redacting these turns would erase, in order."""
    return erased_with(debate, [ref for index in turns for ref in texts_of_turn(debate, index)])
