"""Reading a ballot. Only a structured or leading verdict counts; anything unclear is no vote."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moothall.domain.choices import (
    NO_OPTION,
    Choice,
    Option,
    Vote,
)
from moothall.domain.parsing.model_reply import find_objects, strings, without_thinking
from moothall.domain.parsing.prose_vote import (
    ATTRIBUTION,
    VOTE_WORDS,
    exact,
    plain,
    spoken_vote,
    verdicts_in,
)

MAX_REASONS = 5

_VOTE_KEYS = ("vote", "verdict", "choice", "option", "decision")
_WRAPPER_KEYS = ("ballot", "result", "response", "answer")

# Any of these words around an approving object makes the vote unclear: asking again is cheap.
_RESERVATION = re.compile(
    r"\b(cannot|can['\u2019]t|won['\u2019]t|unable|sorry|refus\w+|declin\w+|against|disagree"
    r"|abstain|i object|would (look|be)|hypothetical\w*|e\.g)\b"
    r"|(\bnot|\bnever|n['\u2019]t) (\w+ )?(approve|support|accept|endorse|agree|back|do|my|mine)\b"
)


@dataclass(frozen=True)
class Ballot:
    choice: Choice
    reasons: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    write_in: str | None = None
    """The words of `choice`, if it is an answer of the voter's own."""
    rebuttals: tuple[str, ...] = ()


def read_ballot(
    text: str, options: Sequence[str] = (), *, firmly: bool = False, most: int = MAX_REASONS
) -> Ballot | None:
    """The speaker's own vote, on the motion or among `options`; None unless it is clear.

    `firmly` is for the middle of a conversation, where a bare "yes" is not a vote.
    """
    words: Mapping[str, Choice] = VOTE_WORDS
    if options:
        words = {
            NO_OPTION: Vote.OPPOSE,
            **{exact(name): Option(i) for i, name in enumerate(options)},
        }
    objects, prose = find_objects(text)
    if without_thinking(prose) != prose:
        text = without_thinking(text)
        objects, prose = find_objects(text)
    if found := [ballot for value in objects if (ballot := _ballot_object(value))]:
        return _read_objects(found, prose, words, most)
    choice = spoken_vote(text, words, firmly=firmly)
    return None if choice is None else Ballot(choice, (text.strip(),))


def _ballot_object(value: dict[str, Any]) -> dict[str, Any] | None:
    if any(key in value for key in _VOTE_KEYS):
        return value
    wrapped = (value.get(key) for key in _WRAPPER_KEYS)
    return next((w for w in wrapped if isinstance(w, dict) and "vote" in w), None)


def _read_objects(
    found: list[dict[str, Any]], prose: str, words: Mapping[str, Choice], most: int
) -> Ballot | None:
    choices = {_field_choice(fields, words) for fields in found}
    choice = choices.pop()
    if choices or choice is None or _casts_doubt(prose, choice, words):
        return None
    fields = found[-1]
    reasons = [r for key in ("reasons", "reason", "feedback") for r in strings(fields.get(key))]
    conditions = strings(fields.get("conditions"))
    return Ballot(choice, tuple(reasons[:most]), tuple(conditions[:most]))


def _field_choice(fields: dict[str, Any], words: Mapping[str, Choice]) -> Choice | None:
    first, *others = (
        words.get(exact(value), words.get(plain(value).rstrip(".!")))
        if isinstance(value := fields[key], str)
        else None
        for key in _VOTE_KEYS
        if key in fields
    )
    return first if all(other in (None, first) for other in others) else None


def _casts_doubt(prose: str, choice: Choice, words: Mapping[str, Choice]) -> bool:
    """Whether the words around an object suggest that it is not the speaker's own vote."""
    lowered = prose.casefold()
    if ATTRIBUTION.search(lowered):
        return True
    if any(verdict.choice != choice for verdict in verdicts_in(prose, words)):
        return True
    if choice is Vote.OPPOSE:
        return bool(re.search(r"\bi (support|approve)\b", lowered))
    # "go", "no" and their like are too common in a greeting to mean anything there.
    rivals = [w for w, c in words.items() if c != choice and (len(w) > 4 or isinstance(c, Option))]
    named = any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", lowered) for word in rivals)
    return named or bool(_RESERVATION.search(lowered))
