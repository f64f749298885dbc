"""The fields that rules 2 ask for in each form, reasoning first, and reading them from a reply."""

import json
import re
from collections.abc import Sequence
from typing import Any

from moothall.domain.debate.findings import WORST_FIRST
from moothall.domain.parsing.loose_json import mended
from moothall.domain.parsing.model_reply import field_name, find_objects, strings
from moothall.domain.parsing.reply_schemas import Fields, Part, unfinished_object
from moothall.domain.protocols.definition import Form

MAX_FINDINGS = 30
SHORT_ANSWER_CHARS = 200

_A_GREETING = 200  # characters
_ONLY_OURS = re.compile(r"(full|short)answer|recommendation|critiques|ranking|finding(s|\d+)")
_MOST_ITEMS = 8
_IN_FULL = "in Markdown, at the length that the question needs, with any working, code or tables"


def _list(name: str, hint: str, at_least: int = 0) -> Part:
    return Part(name, hint, is_list=True, at_least=at_least, most_items=_MOST_ITEMS)


QUESTION_TYPE = Part(
    "question_type",
    'exactly "yes_no" if the person wants a yes or a no, in whatever language; "open" if they want '
    'an answer, a plan or a piece of work, even when they ask "Can you ...?"',
    one_of=("open", "yes_no"),
)
FULL_ANSWER = Part(
    "full_answer",
    f"your whole answer, {_IN_FULL}. Reason first, and conclude last. The person who asked may "
    "read this alone, so mention no other member",
)
SHORT_ANSWER = Part(
    "short_answer",
    "the conclusion alone, if it is a number, a name, a choice or a few words, with its unit but "
    'no sentence around it; "" if so little would not answer the question',
    most_chars=SHORT_ANSWER_CHARS,
)
REBUTTALS = _list(
    "rebuttals",
    "one for each point that others addressed to you: concede it, or say why it is wrong",
)
ONE_REASON = Part(
    "reason",
    "one short sentence, with any condition; your last reply ran out of room before its vote",
    most_chars=300,
)
CHAIRS_ANSWER = Part(
    "full_answer", f"the whole answer to the question, as the vote decided it, {_IN_FULL}"
)
_FINDING = (
    Part("file", 'its path, as the material gives it, or ""'),
    Part("line", "roughly; in a diff, that of the new file", is_number=True),
    Part("quote", "a line or a few, copied exactly; in a diff, removed lines will do"),
    Part("problem", "what is wrong, what it leads to, and how to mend it"),
    Part(
        "severity",
        '"blocker" if it must not go ahead like this, "major" if it should be mended soon, else '
        '"minor"',
        one_of=WORST_FIRST,
    ),
)
_VOTE = (
    _list("reasons", "your reasoning, a point to each item", at_least=1),
    _list("conditions", "what must be settled first; empty if nothing need be"),
)

PARTS: dict[Form, tuple[Part, ...]] = {
    Form.PROPOSAL: (
        Part("rationale", f"your reasoning and your whole answer, {_IN_FULL}"),
        _list("assumptions", "what you take for granted, if anything"),
        _list("risks", "what could go wrong, if anything"),
        _list("actions", "the next steps in order, if there are any"),
        Part("recommendation", "your conclusion"),
    ),
    Form.ANSWER: (FULL_ANSWER, SHORT_ANSWER),
    Form.CRITIQUE: (
        _list("critiques", 'each makes one point, and starts by saying whom it is "To"', 1),
        _list("open_questions", "what matters and nobody has answered, if anything"),
    ),
    Form.BALLOT: _VOTE,
    Form.RUN_OFF: _VOTE,
    Form.FINDINGS: (
        Part("analysis", "your working: what it is meant to do, and what you checked"),
        Part("findings", "each with", is_list=True, most_items=MAX_FINDINGS, fields=_FINDING),
    ),
    Form.RECORD: (
        Part("rationale", "why it came out as it did"),
        _list("alternatives", "each other course or answer that a member put, and why it lost"),
        _list("tradeoffs", "what is given up, and for what"),
        _list("risks", "the most serious first"),
        _list("actions", "the next steps, in order"),
        _list("open_questions", "what matters and is still unanswered"),
        _list("why", "the main reasons, for a reader in a hurry"),
        Part("stop_go_criteria", 'what would show that it is time to stop or go on, or ""'),
        Part("summary", "the result, in two or three sentences"),
    ),
}
# A server that obeys no schema may be a model that knows these from elsewhere.
_ALSO_READ = {
    Form.PROPOSAL: (FULL_ANSWER, Part("summary", "")),
    Form.CRITIQUE: (REBUTTALS,),
    Form.RECORD: (CHAIRS_ANSWER,),
}


def ranking_parts(letters: Sequence[str]) -> tuple[Part, ...]:
    size = len(letters)
    hint = f"the letters {', '.join(letters)}, each once, from the best answer to the worst"
    return (
        Part("working", "your own check of the key result or step"),
        _list("reasons", "your judgement of each answer", at_least=1),
        Part("ranking", hint, is_list=True, at_least=size, most_items=size, one_of=tuple(letters)),
    )


def verdict_parts(numbers: Sequence[int]) -> tuple[Part, ...]:
    """A field for each finding, so that a schema leaves none out."""
    fields = (
        Part("reason", "what you found when you checked it"),
        Part("verdict", '"confirm" or "reject"', one_of=("confirm", "reject")),
    )
    return tuple(Part(f"finding_{number}", "with", fields=fields) for number in numbers)


def reply_object(said: str) -> dict[str, Any]:
    """The object that the reply is, even if cut short. One amid an answer's words is its code."""
    objects, around = find_objects(mended(said))
    for last in objects[-1:]:
        greeting = _A_GREETING if any(map(_ONLY_OURS.fullmatch, last)) else len("```json\n\n\n```")
        if len(around.strip()) <= max(greeting, len(json.dumps(last, default=str))):
            return last
    return unfinished_object(said)


def read_parts(form: Form, said: str) -> Fields | None:
    """The form's fields in their order, if the reply has any."""
    found = reply_object(said)
    parts = (*PARTS.get(form, ()), *_ALSO_READ.get(form, ()))
    return {
        p.name: strings(found[key]) for p in parts if (key := field_name(p.name)) in found
    } or None


def laid_out(form: Form, fields: Fields) -> str:
    """As others will read it. A vote or short answer is left out, since it is a ballot."""
    lists = {part.name for part in (*PARTS[form], REBUTTALS) if part.is_list}
    sections = []
    for name, items in fields.items():
        label = name.replace("_", " ").capitalize()
        if name in ("rationale", FULL_ANSWER.name) and form is Form.PROPOSAL:
            sections += items
        elif items:
            body = "".join(f"\n- {i}" for i in items) if name in lists else " " + " ".join(items)
            sections.append(f"{label}:{body}")
    return "\n\n".join(sections)
