"""Reading a ballot. Only a structured or leading verdict counts; anything unclear is no vote."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moothall.domain.replies import find_objects, strings
from moothall.domain.terms import Choice, Vote

NO_OPTION = "none of these"
MAX_REASONS = 5

_WORDS = {
    Vote.SUPPORT: ("support", "approve", "approved", "go", "yes", "aye"),
    Vote.CONDITIONAL: ("conditional", "conditional go", "conditional support", "iterate"),
    Vote.OPPOSE: ("oppose", "reject", "rejected", "no-go", "no go", "nogo", "no", "nay", "stop"),
}
_VOTE_WORDS: dict[str, Choice] = {word: vote for vote, words in _WORDS.items() for word in words}

_VOTE_KEYS = ("vote", "verdict", "choice", "option", "decision")
_WRAPPER_KEYS = ("ballot", "result", "response", "answer")

_EMPHASIS = re.compile(r"[*_`\[\]]")
_LABEL = re.compile(
    r"(?:(?:my )?(?:final )?(?:vote|verdict|decision|ballot|choice)(?: is ?:?| ?[:=]+| -) ?"
    r"|i vote(?: for| to)? |i (?=(?:support|approve|oppose|reject)\b))"
)
# What must follow a verdict: "Go read the logs" and "go-to-market" are not votes.
_BREAK = re.compile(r"$|[.!,:;](?: |$)| ?[\u2013\u2014(]| -+ | because\b")
_PROVISO = re.compile(r"\b(but|if|provided|providing|unless|once|pending|subject to|as long as)\b")
_REFUSAL = re.compile(
    r"\b(cannot|can['\u2019]t|won['\u2019]t|don['\u2019]t|not|never) (\w+ )?"
    r"(approve|support|agree|accept|endorse|back|vote|mine|my)\b"
    r"|\bi (\w+ )?(oppose|reject|object|disagree|abstain|refuse)\b"
)
_DENIAL = re.compile(r"\W*(none|not|never|denied|withheld|refused)\b")
_ATTRIBUTION = re.compile(
    r"^\s*>|\b(said|says|wrote|voted|votes|quot\w+|example|template|their|his|her)\b"
    r"|\w['\u2019]s (vote|ballot)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Ballot:
    choice: Choice
    reasons: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()


def choice_names(options: Sequence[str]) -> list[str]:
    """What a voter is told to choose from."""
    return [*options, NO_OPTION] if options else [vote.value for vote in Vote]


def read_ballot(text: str, options: Sequence[str] = ()) -> Ballot | None:
    """The speaker's own vote, on the motion or among `options`; None unless it is clear."""
    words: Mapping[str, Choice] = _VOTE_WORDS
    if options:
        words = {NO_OPTION: Vote.OPPOSE} | {_exact(name): i for i, name in enumerate(options)}
    objects, prose = find_objects(text)
    if found := [ballot for value in objects if (ballot := _ballot_object(value))]:
        return _read_objects(found, prose, words)
    return _read_prose(text, words)


def _exact(text: str) -> str:
    return " ".join(text.casefold().split())


def _plain(text: str) -> str:
    return _exact(_EMPHASIS.sub("", text)).lstrip("# ")


def _ballot_object(value: dict[str, Any]) -> dict[str, Any] | None:
    if any(key in value for key in _VOTE_KEYS):
        return value
    wrapped = (value.get(key) for key in _WRAPPER_KEYS)
    return next((w for w in wrapped if isinstance(w, dict) and "vote" in w), None)


def _read_objects(
    found: list[dict[str, Any]], prose: str, words: Mapping[str, Choice]
) -> Ballot | None:
    choices = {_field_choice(fields, words) for fields in found}
    choice = choices.pop()
    if choices or choice is None or _casts_doubt(prose, choice, words):
        return None
    fields = found[-1]
    reasons = [r for key in ("reasons", "reason", "feedback") for r in strings(fields.get(key))]
    conditions = strings(fields.get("conditions"))
    return Ballot(choice, tuple(reasons[:MAX_REASONS]), tuple(conditions[:MAX_REASONS]))


def _field_choice(fields: dict[str, Any], words: Mapping[str, Choice]) -> Choice | None:
    value = next(fields[key] for key in _VOTE_KEYS if key in fields)
    if not isinstance(value, str):
        return None
    return words.get(_exact(value), words.get(_plain(value).rstrip(".!")))


def _casts_doubt(prose: str, choice: Choice, words: Mapping[str, Choice]) -> bool:
    """Whether the words around an object suggest that it is not the speaker's own vote."""
    lowered, refusals = _REFUSAL.subn("", prose.casefold())
    if _ATTRIBUTION.search(lowered) or (refusals and choice is not Vote.OPPOSE):
        return True
    # "go", "no" and their like are too common in a greeting to mean anything there.
    rivals = (w for w, c in words.items() if c != choice and (len(w) > 4 or isinstance(c, int)))
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", lowered) for word in rivals) or any(
        verdict.choice != choice for verdict in _verdicts(prose, words)
    )


@dataclass(frozen=True)
class _Verdict:
    choice: Choice
    line: int
    labelled: bool
    rest: str


def _verdicts(text: str, words: Mapping[str, Choice]) -> list[_Verdict]:
    """The lines that state a verdict: the first, a labelled one, or a word on its own."""
    longest_first = sorted(((_plain(w), c) for w, c in words.items()), key=lambda p: -len(p[0]))
    verdicts = []
    for number, line in enumerate(line for line in map(_plain, text.splitlines()) if line):
        label = _LABEL.match(line)
        said = line[label.end() :] if label else line
        for word, choice in longest_first:
            if said.startswith(word) and _BREAK.match(said, len(word)):
                rest = said[len(word) :].strip(" .!")
                # "Yes, ..." and "No, ..." open too many sentences that are not votes.
                if label or not rest or (number == 0 and word not in ("yes", "no")):
                    verdicts.append(_Verdict(choice, number, bool(label), rest))
                break
    return verdicts


def _read_prose(text: str, words: Mapping[str, Choice]) -> Ballot | None:
    verdicts = _verdicts(text, words)
    if len({verdict.choice for verdict in verdicts}) != 1:
        return None
    first, lowered = verdicts[0], text.casefold()
    if first.line > 0 and (not first.labelled or _ATTRIBUTION.search(lowered)):
        return None
    choice = first.choice
    if choice is not Vote.OPPOSE:
        contradicted = words.get(first.rest.strip(" :,-"), choice) != choice
        if contradicted or _DENIAL.match(first.rest) or _REFUSAL.search(lowered):
            return None
        if choice is Vote.SUPPORT and _PROVISO.search(first.rest.partition(". ")[0]):
            choice = Vote.CONDITIONAL
    return Ballot(choice, (text.strip(),))
