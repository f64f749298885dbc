"""Opening a debate freezes its question, protocol, seats, limits and settings."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import cycle
from typing import Literal

from moothall.domain.advancing import advance
from moothall.domain.ballots import NO_OPTION
from moothall.domain.draft import Draft
from moothall.domain.errors import InvalidInput
from moothall.domain.events import RULES_VERSION, DebateOpened
from moothall.domain.protocols.model import Protocol, freeze
from moothall.domain.terms import Brief, CallSettings, Document, Holder, Limits

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
_YES_NO = re.compile(
    r"\W*(should|shall|is|are|can|could|do|does|did|will|would|must)(n['\u2019]t)?\b", re.IGNORECASE
)
_ALTERNATIVES = re.compile(r"\bor\b(?! not\b)", re.IGNORECASE)


def question_kind(topic: str, options: Sequence[str]) -> Literal["yes_no", "options", "open"]:
    """A question is its own motion only if "yes" would answer it."""
    if options:
        return "options"
    sentences = _SENTENCE_END.split(topic.strip())
    questions = [sentence for sentence in sentences if sentence.endswith("?")]
    asked = questions[0] if len(questions) == 1 else sentences[0]
    return "yes_no" if _YES_NO.match(asked) and not _ALTERNATIVES.search(asked) else "open"


def write_brief(
    draft: Draft,
    topic: str,
    options: Sequence[str],
    context: Sequence[tuple[str | None, str]],
    tags: Sequence[str],
    anchors: Sequence[str],
) -> Brief:
    names = [option.casefold() for option in options]
    if len(names) == 1:
        raise InvalidInput("One option is no choice; give at least two, or none.")
    if len(set(names)) < len(names):
        raise InvalidInput("Two of the options are the same.")
    if NO_OPTION in names:
        raise InvalidInput(f"'{NO_OPTION}' is always on the ballot; leave it out of the options.")
    return Brief(
        topic=draft.keep(topic),
        question=question_kind(topic, options),
        options=tuple(draft.keep(option) for option in options),
        context=tuple(
            Document(name=draft.keep(name) if name else None, body=draft.keep(body))
            for name, body in context
        ),
        tags=tuple(map(draft.keep, tags)),
        anchors=tuple(map(draft.keep, anchors)),
    )


def deal(seats: Sequence[str], models: Sequence[str]) -> tuple[Holder, ...]:
    """Deal the models round the seats. With none, people hold them all."""
    if len(models) > len(seats):
        raise InvalidInput(f"{len(models)} models cannot share {len(seats)} seats; name fewer.")
    dealt = zip(seats, cycle(models or [None]), strict=False)
    return tuple(Holder(seat=seat, model=model) for seat, model in dealt)


def open_debate(
    draft: Draft,
    *,
    debate_id: str,
    brief: Brief,
    protocol: Protocol[str],
    models: Sequence[str],
    limits: Limits,
    settings: CallSettings,
    seed: str,
) -> None:
    if protocol.by_hand and models:
        raise InvalidInput(
            f"The {protocol.name} protocol is driven by hand and calls no model; "
            "open it, then submit each turn."
        )
    draft.record(
        DebateOpened(
            id=draft.keep(debate_id),
            brief=brief,
            protocol=freeze(protocol, cache(draft.keep)),
            holders=deal([seat.name for seat in protocol.seats], models),
            limits=limits,
            settings=settings,
            seed=seed,
            rules=RULES_VERSION,
        )
    )
    advance(draft)
