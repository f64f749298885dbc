"""What a bundle must leave out for a turn's words to stay out of it."""

from collections.abc import Iterable

from moothall.domain.debate import Debate
from moothall.domain.moderation import _echoes, texts_of_turn
from moothall.domain.texts import refs_in


def withheld_with(debate: Debate, turns: Iterable[int]) -> list[str]:
    """The commitments that redacting these turns would erase, in order."""
    families = {ref.family for index in turns for ref in texts_of_turn(debate, index)}
    families |= {message.family for message in _echoes(debate, families)}
    refs = refs_in([envelope.event for envelope in debate.history])
    return sorted({ref.commitment for ref in refs if ref.family in families} - debate.erased)
