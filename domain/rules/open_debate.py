"""Opening a debate freezes its question, protocol, seats, limits and settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from moothall.domain.choices import NO_OPTION
from moothall.domain.debate.budgets import require_prices
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating, seat_holders
from moothall.domain.errors import InvalidInput
from moothall.domain.events import DebateOpened
from moothall.domain.events.fields import (
    Brief,
    CallSettings,
    Document,
    Kind,
    Limits,
    Price,
    QuestionType,
)
from moothall.domain.parsing.question import is_plain_english_question, question_kind, read_message
from moothall.domain.protocols.definition import Protocol, freeze
from moothall.domain.protocols.validation import check_protocol
from moothall.domain.rule_sets.registry import latest_rules
from moothall.domain.rules.advance import advance
from moothall.domain.rules.follow_ups import Followed, copy_decision
from moothall.domain.texts import TextRef
from moothall.domain.values import DEFAULT_WORKSPACE


@dataclass(frozen=True)
class Question:
    """A brief in plain words. What is None is drawn from the topic."""

    topic: str
    options: Sequence[str] = ()
    context: Sequence[tuple[str | None, str]] = ()
    tags: Sequence[str] = ()
    anchors: Sequence[str] = ()
    language: str | None = None
    title: str | None = None
    goals: Sequence[str] | None = None
    constraints: Sequence[str] | None = None
    kind: Kind | None = None
    type: QuestionType | None = None
    follows: Followed | None = None


def open_debate(
    draft: Draft,
    *,
    debate_id: str,
    question: Question,
    protocol: Protocol[str],
    seating: Seating,
    limits: Limits,
    prices: Sequence[Price],
    settings: CallSettings,
    strict_cognition: bool,
    marks: Sequence[str],
    seed: str,
    workspace: str = DEFAULT_WORKSPACE,
    approvals: int = 0,
) -> None:
    check_protocol(protocol)
    if protocol.by_hand and seating.every_model():
        raise InvalidInput(
            f"The {protocol.name} protocol is driven by hand and calls no model; "
            "open it, then submit each turn."
        )
    if question.options and protocol.verdict == "unanimous":
        raise InvalidInput(
            f"The {protocol.name} protocol votes on one seat's answer, and never among options; "
            "use the council, or name the choices in the question."
        ).about("options")
    if question.type == "open" and not (protocol.can_answer or protocol.verdict == "review"):
        raise InvalidInput(
            f"This {protocol.name} only approves or rejects what is put to it, so it cannot answer "
            "an open question; use the council, or a committee of the type `vote`."
        )
    if protocol.verdict == "review" and not question.context:
        raise InvalidInput("A review needs context: a file or a text to review.").about("files")
    if protocol.verdict == "review" and question.options:
        raise InvalidInput("A review takes no options.").about("options")
    require_prices(limits, seating.every_model(), prices)
    draft.record(
        DebateOpened(
            id=draft.keep(debate_id),
            brief=_write_brief(draft, question),
            protocol=freeze(protocol, cache(draft.keep)),
            holders=seat_holders([seat.name for seat in protocol.seats], seating),
            fallback=seating.fallback,
            limits=limits,
            prices=tuple(prices),
            settings=settings,
            strict_cognition=strict_cognition,
            marks=tuple(marks),
            seed=seed,
            rules=latest_rules(),
            workspace=None if workspace == DEFAULT_WORKSPACE else workspace,
            approvals=approvals or None,
        )
    )
    advance(draft)


def _write_brief(draft: Draft, question: Question) -> Brief:
    _check_options(question.options)
    if question.options and question.type:
        raise InvalidInput("A question with options is neither yes-or-no nor open; drop one.")
    topic, drawn = draft.keep(question.topic), read_message(question.topic)
    flat_topic = " ".join(question.topic.casefold().split())

    def pieces(given: Sequence[str] | None, otherwise: Sequence[str]) -> tuple[TextRef, ...]:
        """Words taken from the topic are erased with it, even after passing through an editor."""
        return tuple(
            draft.keep(words, topic if words.casefold().rstrip("\u2026") in flat_topic else None)
            for words in (otherwise if given is None else given)
        )

    settled = question.options or question.type or is_plain_english_question(question.topic)
    return Brief(
        topic=topic,
        title=pieces([question.title or drawn.title], ())[0],
        goals=pieces(question.goals, drawn.goals),
        constraints=pieces(question.constraints, drawn.constraints),
        kind=question.kind or drawn.kind,
        question="options" if question.options else question.type or question_kind(question.topic),
        unsettled=None if settled else True,
        options=tuple(map(draft.keep, question.options)),
        context=tuple(
            Document(name=draft.keep(name) if name else None, body=draft.keep(body, whole=True))
            for name, body in question.context
        ),
        tags=tuple(map(draft.keep, question.tags)),
        anchors=tuple(map(draft.keep, question.anchors)),
        language=draft.keep(question.language) if question.language else None,
        follows=copy_decision(draft, question.follows) if question.follows else None,
    )


def _check_options(options: Sequence[str]) -> None:
    names = [option.casefold() for option in options]
    if len(names) == 1:
        raise InvalidInput("One option is no choice; give at least two, or none.").about("options")
    if len(set(names)) < len(names):
        raise InvalidInput("Two of the options are the same.").about("options")
    if NO_OPTION in names:
        raise InvalidInput(
            f"'{NO_OPTION}' is always on the ballot; leave it out of the options."
        ).about("options")
