"""Fitting a past debate to what the log can hold. Each change leaves a note with the old value."""

import hashlib
import re

from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Cognition, Limits, Usage
from moothall.domain.imports.source_debate import Past, PastTurn
from moothall.domain.texts import clean
from moothall.domain.values import MAX_NAME_CHARS, MAX_TEXT_CHARS, MAX_TURNS

_MOST_TOKENS = 10**12
_SUFFIX_CHARS = 8


def normalised(past: Past) -> Past:
    if len(past.turns) > MAX_TURNS:
        raise InvalidInput(f"It has more than the limit of {MAX_TURNS:,} turns.")
    fitter = _Fitter()
    fitted = {
        "id": fitter.id(past.id),
        "limits": Limits(
            turns=fitter.limit(past.limits.turns, "turns"),
            rounds=past.limits.rounds and fitter.limit(past.limits.rounds, "rounds"),
            chars=past.limits.chars,
        ),
        "turns": tuple(map(fitter.turn, past.turns)),
        "pick": past.pick and fitter.name(past.pick),
    }
    if len(past.topic) > MAX_TEXT_CHARS:
        fitter.notes.append(f"The topic was cut at {MAX_TEXT_CHARS:,} characters.")
    if any(words != clean(words) for words in words_of(past) if words):
        fitter.notes.append("NUL characters and lone surrogates became U+FFFD.")
    notes = tuple(dict.fromkeys([*past.notes, *fitter.notes]))
    return past.model_copy(update={**fitted, "notes": notes})


def words_of(past: Past) -> list[str | None]:
    """Topic, turns, interjections, reasons and synthesis; None where there are no words."""
    synthesis = past.ending and past.ending.synthesis
    return [
        past.topic[:MAX_TEXT_CHARS],
        *(turn.words for turn in past.turns),
        *(interjection.words for interjection in past.interjections),
        *(override.reason for override in past.overrides),
        synthesis if isinstance(synthesis, str) else None,
    ]


class _Fitter:
    def __init__(self) -> None:
        self.notes: list[str] = []

    def id(self, given: str) -> str:
        """The same odd id always gets the same new one, so that a repeat finds it."""
        plain = re.sub(r"[^A-Za-z0-9._-]+", "-", given)
        if plain == given and 0 < len(given) <= MAX_NAME_CHARS:
            return given
        suffix = hashlib.sha256(given.encode(errors="surrogatepass")).hexdigest()[:_SUFFIX_CHARS]
        stem = plain[: MAX_NAME_CHARS - _SUFFIX_CHARS - 1].strip("-") or "imported"
        self.notes.append(f"The id {given!r} became {stem}-{suffix}.")
        return f"{stem}-{suffix}"

    def limit(self, given: int, noun: str) -> int:
        """Zero, like a negative limit, takes no turn and leaves the debate closable."""
        fitted = min(max(given, 0), MAX_TURNS)
        if fitted != given:
            self.notes.append(f"The limit of {given} {noun} became {fitted:,}.")
        return fitted

    def name(self, given: str) -> str:
        printable = "".join(char if char.isprintable() else " " for char in given)
        fitted = printable.strip()[:MAX_NAME_CHARS].rstrip() or "unnamed"
        if fitted != given:
            self.notes.append(f"The name {given!r} became {fitted!r}.")
        return fitted

    def turn(self, turn: PastTurn) -> PastTurn:
        fitted = {
            "seat": self.name(turn.seat),
            "model": self.name(turn.model) if turn.model else None,
            "agent_role": self.name(turn.agent_role) if turn.agent_role else None,
            "cognition": self._cognition(turn.cognition),
            "usage": turn.usage and Usage(**{kind: self._tokens(n) for kind, n in turn.usage}),
        }
        return turn.model_copy(update=fitted)

    def _cognition(self, given: str | None) -> str | None:
        if given and given not in Cognition.__members__:
            self.notes.append(f"The unknown cognition {given!r} was left out.")
            return None
        return given

    def _tokens(self, given: int | None) -> int | None:
        if given is not None and not 0 <= given <= _MOST_TOKENS:
            self.notes.append(f"The impossible count of {given} tokens was left out.")
            return None
        return given
