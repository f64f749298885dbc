"""The kinds of value that callers send, and how a bad one is explained to them."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from moothall.domain.errors import InvalidInput
from moothall.domain.texts import clean, shorten
from moothall.domain.values import (
    MAX_CONTEXT_BYTES,
    MAX_NAME_CHARS,
    MAX_TEXT_CHARS,
    MAX_TOPIC_CHARS,
)

M = TypeVar("M", bound=BaseModel)

MAX_COUNT = 2**53 - 1
"""The largest whole number that RFC 8785 can write."""

_ID = re.compile(r"[A-Za-z0-9._-]+")


def _text_of(limit: int) -> BeforeValidator:
    def check(value: object) -> object:
        if not isinstance(value, str):
            return value
        if len(value) > limit:
            raise ValueError(f"is over the limit of {limit:,} characters")
        if not value.strip():
            raise ValueError("is blank")
        return clean(value)

    return BeforeValidator(check)


def _one_line(value: str) -> str:
    return " ".join(value.split())


def _printable(value: str) -> str:
    if not value.isprintable():
        raise ValueError("must be printable text on one line")
    return value.strip()


def _web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[\w.:@%-]+(/\S*)?|https?://\[[\w:]+\](:\d+)?(/\S*)?", value):
        raise ValueError("must be an http:// or https:// URL")
    return value


AuthorityUrl = Annotated[str, Field(max_length=2000), AfterValidator(_web_address)]


def _readable_id(value: str) -> str:
    if not _ID.fullmatch(value):
        raise ValueError("may hold only ASCII letters, digits, '.', '_' and '-'")
    return value


Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS), _text_of(MAX_TEXT_CHARS)]
LongText = Annotated[str, Field(max_length=MAX_CONTEXT_BYTES), _text_of(MAX_CONTEXT_BYTES)]
Topic = Annotated[str, Field(max_length=MAX_TOPIC_CHARS), _text_of(MAX_TOPIC_CHARS)]
Line = Annotated[Text, AfterValidator(_one_line)]
_Short = Annotated[str, Field(max_length=MAX_NAME_CHARS), _text_of(MAX_NAME_CHARS)]
Name = Annotated[_Short, AfterValidator(_printable)]
DebateId = Annotated[_Short, AfterValidator(_readable_id)]
WorkspaceName = Annotated[DebateId, AfterValidator(str.lower)]
OnlyIn = Annotated[WorkspaceName | None, Field(description="Only in this workspace.")]
Count = Annotated[int, Field(ge=0, le=MAX_COUNT, strict=True)]


def parse(model: type[M], /, **fields: object) -> M:
    """Build a request from the fields that are set, or say in one sentence what is wrong."""
    return validate(model, {name: value for name, value in fields.items() if value is not None})


def validate(model: type[M], fields: object) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InvalidInput(explain(error.errors())) from None


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """The first of pydantic's errors, as a sentence that never repeats the value."""
    error = errors[0]
    path = [f"item {part + 1}" if isinstance(part, int) else str(part) for part in error["loc"]]
    field = f"`{shorten(clean(' '.join(path)), 80)}`" if path else "The request"
    match error["type"]:
        case "value_error":
            return f"{field} {error['ctx']['error']}."
        case "missing":
            return f"{field} is required."
        case "extra_forbidden":
            return f"{field} is not a known field."
        case "too_long":
            return f"{field} is over the limit of {error['ctx']['max_length']} items."
    return f"{field} is not valid: {error['msg'][0].lower()}{error['msg'][1:]}."
