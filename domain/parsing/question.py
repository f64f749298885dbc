"""Drawing a title, goals, constraints and a kind from one message, by rules for English."""

import re
from dataclasses import dataclass
from typing import Literal

from moothall.domain.events.fields import Kind
from moothall.domain.texts import distinct, shorten

TITLE_CHARS, ITEM_CHARS = 90, 180
MAX_LISTED, MAX_DRAWN = 16, 3

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[a-zA-Z]\.)(?<!\b(?:vs|Dr|Mr|Ms|St|No)\.)(?<!\b(?:Mrs|Inc|Ltd|etc)\.)\s+"
    r"|(?<=[\u3002\uff01\uff1f])|\n[ \t\r]*\n"
)
_YES_NO = re.compile(
    r"\W*(should|shall|is|are|can|could|do|does|did|will|would|must)(n['\u2019]t)?\b", re.IGNORECASE
)
_WANTS_MORE = re.compile(
    r"\b(or(?! not\b)|vs|versus)\b|^\W*(can|could|would|will) you\b", re.IGNORECASE
)
_ASKS_FOR_AN_ANSWER = re.compile(r"\W*(what|which|who|where|when|why|how)\b", re.IGNORECASE)
_ASKS_WHETHER = re.compile(r"\W*(should|shall|must|(can|could|do) (we|i))\b", re.IGNORECASE)
_BEFORE_A_QUESTION = re.compile(r"[,:;] (?:so )?(?=(?:should|shall|can|do|is) \w)", re.IGNORECASE)
_OBLIGES = re.compile(
    r"\b(must|should|shall|needs?|wants?|ha(ve|s) to|cannot|can['\u2019]t"
    r"|allowed|permitted|required|acceptable)\b",
    re.IGNORECASE,
)
_STATES_A_FACT = re.compile(
    r"\b(is|are|was|were|has|have|had|did|does|ran|broke|found|seen|exists?|fails?)\b"
    r"|^\W*(no \w+|(?!no )\w+)( (?!the |an? )\w+)? \w{2,}[^e]ed\b",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\b(goal|constraint)s?[ \t]*:", re.IGNORECASE)
_DEADLINE = (
    r"(?:the |next )?(?:\$?\d|end\b|q[1-4]\b|tomorrow|week|month|quarter|year|spring|summer|autumn"
    r"|winter|\w+day\b|jan|feb|march|apr|may\b|june|july|aug|sep|oct|nov|dec)"
)
_LIMIT_WORDS = r"within|no(?! longer)|without|must|cannot|can['\u2019]t"
_LIMITING = rf"(?<![\w-])(?i:{_LIMIT_WORDS}|by(?= {_DEADLINE}))(?= )"
_CLAUSE_END = rf"(?=[,;.!?](?:\s|$)|\n|(?: and| but)? {_LIMITING}|$)"
_CONSTRAINT = re.compile(rf"{_LIMITING} .+?{_CLAUSE_END}")
# "to" also comes before "a queue" and "postgres", so only these verbs mark a purpose.
_AIMS = (
    "avoid|boost|cut|enable|ensure|free|gain|get|grow|handle|help|improve|increase|keep|lower|make"
    "|meet|prevent|protect|raise|reach|reduce|save|scale|serve|shorten|simplify|speed|stop|support"
)
_PURPOSE = re.compile(rf"\b(?i:so that |in order to |to (?=(?:{_AIMS}) ))(.+?){_CLAUSE_END}")
_LIST_NUMBER = re.compile(r"(?<!\S)\d{1,2}[.)](?= \S)")
_KINDS: dict[Kind, str] = {
    "engineering": "engineers?|engineering|infra|infrastructure|architecture|technical",
    "hiring": "hires?|hiring|recruit(?:s|ing|ment)?|candidates?",
    "growth": "growth|acquisition|marketing|funnels?|activation",
    "product": "products?|roadmaps?|features?|launch(?:es)?|ux",
}


@dataclass(frozen=True)
class Intake:
    title: str
    goals: tuple[str, ...]
    constraints: tuple[str, ...]
    kind: Kind


def read_message(message: str) -> Intake:
    prose, *labelled = _LABEL.split(message)
    listed: dict[str, list[str]] = {"goal": [], "constraint": []}
    for label, rest in zip(labelled[::2], labelled[1::2], strict=True):
        listed[label.casefold()] += split_list(_sentences(_unnumbered(rest))[0])
    clauses = (c for sentence in _sentences(prose) for c in _BEFORE_A_QUESTION.split(sentence))
    demands = filter(_may_demand, clauses)
    constraints = [found for s in demands for found in _CONSTRAINT.findall(s)] or [
        s for s in _sentences(prose) if re.search(r"\b(deadline|budget)s?\b", s, re.IGNORECASE)
    ]
    kinds = (k for k, words in _KINDS.items() if re.search(rf"\b({words})\b", message, re.I))
    return Intake(
        title=shorten(_sentences(prose.strip() or message)[0].strip().split("\n")[0], TITLE_CHARS),
        goals=_tidy(listed["goal"] or _PURPOSE.findall(prose)[:1]),
        constraints=_tidy(listed["constraint"] or constraints[:MAX_DRAWN]),
        kind=next(kinds, "general"),
    )


def split_list(text: str) -> list[str]:
    """Split on commas, semicolons or line breaks, but not on the comma in "5,000"."""
    items = (item.strip(" \t\r.-*") for item in re.split(r"(?<!\d),|,(?!\d)|[;\n]", text))
    return [item for item in items if item]


def question_kind(topic: str) -> Literal["yes_no", "open"]:
    """A question is its own motion only if "yes" would answer it."""
    sentences = _sentences(topic)
    questions = [sentence for sentence in sentences if sentence.endswith("?")]
    asked = questions[0] if len(questions) == 1 else sentences[0]
    return "yes_no" if _YES_NO.match(asked) and not _WANTS_MORE.search(asked) else "open"


def is_plain_english_question(topic: str) -> bool:
    """Whether it is one question whose first word leaves no doubt that `question_kind` is right."""
    questions = [sentence for sentence in _sentences(topic) if sentence.endswith("?")]
    if len(questions) != 1:
        return False
    if question_kind(topic) == "yes_no":
        return bool(_ASKS_WHETHER.match(questions[0]))
    return bool(_ASKS_FOR_AN_ANSWER.match(questions[0])) and not _BEFORE_A_QUESTION.search(topic)


def is_statement(topic: str) -> bool:
    """Whether it asks nothing, so that it can be put to a vote as it stands."""
    return not (re.search("[?\uff1f\u061f]", topic) or _ASKS_FOR_AN_ANSWER.match(topic))


def _may_demand(clause: str) -> bool:
    """ "No downtime." is a constraint, and "No tests were changed." is a fact."""
    return (
        clause.endswith("?") or bool(_OBLIGES.search(clause)) or not _STATES_A_FACT.search(clause)
    )


def _unnumbered(listing: str) -> str:
    return _LIST_NUMBER.sub(",", listing) if _LIST_NUMBER.match(listing.lstrip()) else listing


def _sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text.strip())


def _tidy(items: list[str]) -> tuple[str, ...]:
    return tuple(distinct((shorten(item, ITEM_CHARS) for item in items), str)[:MAX_LISTED])
