"""The material that a debate is given to read, and its limits."""

import base64
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from moothall.application.messages.fields import Line, LongText
from moothall.domain.errors import InvalidInput
from moothall.domain.values import MAX_CONTEXT_BYTES, MAX_DOCUMENTS, Value

MAX_FILE_BYTES = 2 * MAX_CONTEXT_BYTES
"""A PDF's pictures, or UTF-16, make a file larger than its text."""
MAX_REQUEST_BYTES = 32_000_000
"""For a request that carries context, which JSON's escapes or base64 may make thrice as long."""


class ContextDocument(Value):
    name: Line | None = None
    text: LongText

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, value: object) -> object:
        return {"text": value} if isinstance(value, str) else value


def _decoded(data: object) -> object:
    if not isinstance(data, str):
        return data
    try:
        return base64.b64decode("".join(data.split()), validate=True)
    except ValueError:
        raise ValueError("is not base64") from None


class Upload(Value):
    """A text, PDF or Word file as it is on disk. Only its text is kept."""

    model_config = ConfigDict(ser_json_bytes="base64")

    name: Line
    data: Annotated[bytes, BeforeValidator(_decoded)] = Field(description="In JSON, as base64.")


def bytes_in(document: ContextDocument) -> int:
    return len(document.text.encode())


def require_within_limits(documents: int, size: int) -> None:
    if documents > MAX_DOCUMENTS:
        raise InvalidInput(f"The context is over the limit of {MAX_DOCUMENTS:,} files.")
    if size > MAX_CONTEXT_BYTES:
        raise InvalidInput(
            f"The context is over the limit of {MAX_CONTEXT_BYTES // 10**6} MB of text in all."
        )
