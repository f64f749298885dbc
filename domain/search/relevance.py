"""Which texts of a concluded debate are searched, and what a match in each is worth."""

import math
from collections.abc import Mapping

from moothall.domain.choices import (
    Option,
    Outcome,
)
from moothall.domain.debate.answers import short_answers
from moothall.domain.debate.options import options_of
from moothall.domain.debate.state import Debate
from moothall.domain.texts import TextRef, refs_in

WEIGHTS = {"anchors": 15, "topic": 10, "tags": 8, "synthesis": 5, "rationale": 2}
"""Heaviest first."""
ANNOTATIONS = ("anchors", "tags")
"""The only fields that a file may add to a debate in the log. Its words come from the log alone."""


def synthesis_of(debate: Debate) -> tuple[TextRef, ...]:
    assert debate.conclusion is not None
    conclusion = debate.conclusion.event
    if conclusion.synthesis:
        return (conclusion.synthesis,)
    return conclusion.record.summary if conclusion.record else ()


def searched_texts(debate: Debate) -> dict[str, list[TextRef]]:
    """Each field's texts, less the erased. A text counts once, in its heaviest field."""
    assert debate.conclusion is not None
    brief, conclusion = debate.opened.brief, debate.conclusion.event
    chosen = (
        [options_of(debate)[conclusion.outcome]] if isinstance(conclusion.outcome, Option) else []
    )
    chosen += short_answers(debate) if conclusion.outcome is Outcome.ANSWERED else ()
    speeches = [turn.event.speech for turn in debate.turns]
    sources = {
        "anchors": brief.anchors,
        "topic": brief.topic,
        "tags": brief.tags,
        "synthesis": [synthesis_of(debate), chosen],
        "rationale": [conclusion.record, conclusion.dissent, speeches],
    }
    seen = set(debate.erased)
    fields: dict[str, list[TextRef]] = {}
    for field, source in sources.items():
        for ref in refs_in(source):
            if ref.commitment not in seen:
                seen.add(ref.commitment)
                fields.setdefault(field, []).append(ref)
    return fields


def worth(holding: Mapping[str, int], decisions: int) -> dict[str, float]:
    """Weight times idf for one term, given how many decisions hold it in each field.

    A term counts as no rarer in a field than in any heavier one. Otherwise a word in two topics of
    three would be worth less there than in the one synthesis that has it.
    """
    found, most = {}, 0
    for field, weight in WEIGHTS.items():
        if count := holding.get(field):
            most = max(most, count)
            found[field] = weight * math.log(1 + (max(decisions - most, 0) + 0.5) / (most + 0.5))
    return found


def are_close(shared: int, terms: int, other_terms: int) -> bool:
    """Whether two topics share more than half their subject terms (Dice's coefficient)."""
    return 4 * shared > terms + other_terms
