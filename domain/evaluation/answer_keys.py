"""Which debates can be scored, what a key may be, and whether an answer matches it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moothall.domain.debate.anonymous_labels import LETTERS
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput
from moothall.domain.events import AnswerKeySet
from moothall.domain.parsing.reply_parts import SHORT_ANSWER_CHARS
from moothall.domain.parsing.short_answer import read_short_answer, same_answer
from moothall.domain.protocols.definition import Form

_YES_OR_NO = {"true": "yes", "yes": "yes", "false": "no", "no": "no"}
_DECIMAL_COMMA = re.compile(r"^(\D*(?:0(?=,)|\d+(?!,\d{3}\b))),(?=\d+\D*$)")
_LETTERED = re.compile(r"(?:option )?\(?([a-z])(?:[).:] *(.*))?", re.IGNORECASE)


class Placing(NamedTuple):
    """A debate's place in an evaluation. `name` and `setup` are kept as texts."""

    evaluation: str
    name: str
    setup: str
    question: int
    repeat: int


def set_key(draft: Draft, placing: Placing, key: str) -> None:
    draft.record(
        AnswerKeySet(
            evaluation=placing.evaluation,
            name=draft.keep(placing.name),
            setup=draft.keep(placing.setup),
            question=placing.question,
            repeat=placing.repeat,
            key=draft.keep(key),
        )
    )


def change_key(draft: Draft, key: str | None) -> None:
    """With no key, the question is taken out of its evaluation."""
    placed = draft.debate.answer_key
    assert placed is not None, "only an evaluation's debate has a key to change"
    draft.record(placed.model_copy(update={"key": draft.keep(key) if key else None}))


def blind_position(debate: Debate) -> int | None:
    """The phase in which each voter first answers alone, if the protocol has one."""
    for position, phase in enumerate(debate.protocol.phases):
        if phase.form in (Form.PROPOSAL, Form.ANSWER):
            return position if phase.sees == () else None
    return None


def require_scorable(debate: Debate) -> None:
    protocol = debate.protocol
    if protocol.verdict not in ("answer", "majority") or blind_position(debate) is None:
        raise InvalidInput(
            f"The {protocol.name} protocol does not count blind first answers, so it cannot be "
            "scored; use answer or council."
        )
    if not all(debate.holders.values()):
        raise InvalidInput("An evaluation waits for no person; give every seat a model.")


def checked_key(key: str, options: Sequence[str]) -> str:
    """The key as it is recorded: among options, the words of the one that it names."""
    if options:
        if (option := option_named(key, options)) is None:
            raise InvalidInput("The answer is none of the options; give its words or its letter.")
        return option
    if len(key) > SHORT_ANSWER_CHARS:
        raise InvalidInput(
            f"The answer is over {SHORT_ANSWER_CHARS} characters; give the result alone."
        )
    if read_short_answer(json.dumps({"short_answer": key})) is None:
        raise InvalidInput("From a seat, that answer would be read as no answer; use options.")
    return key


def option_named(answer: str, options: Sequence[str]) -> str | None:
    """By its words or, failing that, by its letter, as in `B` or `B) a mask`."""
    if answer in options:
        return answer
    if alike := [each for each, words in _by_words(options) if matches(answer, words)]:
        return alike[0] if len(set(alike)) == 1 else None
    if found := _LETTERED.fullmatch(answer):
        option = dict(zip(LETTERS, options, strict=False)).get(found[1].upper())
        return option if option and (not found[2] or matches(found[2], option)) else None
    return None


def matches(answer: str, key: str) -> bool:
    return same_answer(usual_form(answer), usual_form(key))


def usual_form(answer: str) -> str:
    """A spreadsheet writes TRUE for yes and, in many countries, 3,5 for 3.5."""
    return _YES_OR_NO.get(answer.casefold()) or _DECIMAL_COMMA.sub(r"\1.", answer)


def _by_words(options: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its words, and again without its letter if it was written with that."""
    for letter, option in zip(LETTERS, options, strict=False):
        yield option, option
        if (found := _LETTERED.fullmatch(option)) and found[1].upper() == letter and found[2]:
            yield option, found[2]
