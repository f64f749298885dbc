"""The structured replies that phases ask for: their fields, JSON schemas and readable form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from moothall.domain.parsing.model_reply import field_name, find_objects, strings
from moothall.domain.protocols.definition import Form

Fields = dict[str, list[str]]

_ITEMS_ASKED = 4


@dataclass(frozen=True)
class Part:
    name: str
    hint: str
    is_list: bool = False
    at_least: int = 0
    one_of: tuple[str, ...] = ()
    most_chars: int | None = None
    most_items: int = _ITEMS_ASKED
    is_number: bool = False
    fields: tuple["Part", ...] = ()
    """With these it is an object, or a list of objects."""


PARTS: dict[Form, tuple[Part, ...]] = {
    Form.PROPOSAL: (
        Part("summary", "your view, in one sentence"),
        Part("recommendation", "what should be done, in one sentence"),
        Part("rationale", "why, in one or two sentences"),
        Part("risks", "what could go wrong", is_list=True),
        Part("assumptions", "what you are taking for granted", is_list=True),
        Part("actions", "the next steps, in order", is_list=True),
    ),
    Form.CRITIQUE: (
        Part("critiques", "weak points in the other proposals", is_list=True, at_least=1),
        Part("rebuttals", "answers to likely objections to your own", is_list=True),
        Part("open_questions", "what nobody has answered yet", is_list=True),
    ),
    Form.BALLOT: (
        Part("reasons", "why you vote as you do", is_list=True, at_least=1),
        Part("conditions", "what would have to change or hold, if anything", is_list=True),
    ),
    Form.RECORD: (
        Part("summary", "what was decided, in two or three sentences"),
        Part("rationale", "the reasoning that carried the vote"),
        Part("tradeoffs", "what is given up, and for what", is_list=True, at_least=2),
        Part("risks", "the most serious first", is_list=True, at_least=2),
        Part("actions", "the next steps, in order", is_list=True, at_least=2),
        Part("why", "the main reasons, for a reader in a hurry", is_list=True, at_least=1),
        Part("stop_go_criteria", "one sentence on what would show it is time to stop or go on"),
    ),
}


def schema_of(parts: Sequence[Part], choices: Sequence[str]) -> dict[str, Any] | None:
    """A schema with every field required, which is what strict providers accept."""
    if not parts:
        return None
    properties: dict[str, Any] = {part.name: _schema_of(part) for part in parts}
    if choices:
        # Last, so that a model gives its reasons before it commits.
        properties["vote"] = {"type": "string", "enum": list(choices)}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _schema_of(part: Part) -> dict[str, Any]:
    limits = {"enum": list(part.one_of), "maxLength": part.most_chars}
    one = schema_of(part.fields, ()) or {
        "type": "integer" if part.is_number else "string",
        **{name: limit for name, limit in limits.items() if limit},
    }
    bounds = {"minItems": part.at_least, "maxItems": part.most_items}
    return {"type": "array", "items": one, **bounds} if part.is_list else one


def read_fields(form: Form, text: str) -> Fields | None:
    """The form's fields, if the text holds an object with any of them; even one cut short."""
    if form not in PARTS:
        return None
    names = {field_name(part.name): part.name for part in PARTS[form]}
    for value in [*reversed(find_objects(text)[0]), unfinished_object(text)]:
        if present := names.keys() & value.keys():
            return {names[key]: strings(value[key]) for key in present}
    return None


_ANY_OBJECT = TypeAdapter(dict[str, Any])


def unfinished_object(text: str) -> dict[str, Any]:
    start = text.lstrip().removeprefix("```json")
    try:
        value = _ANY_OBJECT.validate_json(start, experimental_allow_partial="trailing-strings")
    except ValidationError:
        return {}
    return {field_name(key): item for key, item in value.items()}


def as_speech(form: Form, fields: Fields) -> str:
    """The fields as others will read them. A proposal's opening vote is left out: it is blind."""
    sections = []
    for part in PARTS[form]:
        if items := fields.get(part.name):
            body = "".join(f"\n- {i}" for i in items) if part.is_list else " " + " ".join(items)
            sections.append(f"{part.name.replace('_', ' ').capitalize()}:{body}")
    return "\n\n".join(sections)
