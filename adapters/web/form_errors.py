"""Showing a form again when its command is refused, with the cause and what was typed."""

import re
from collections.abc import Sequence

from moothall.adapters.formats.phrases import capitalised, spaced
from moothall.adapters.web.form_markup import Field
from moothall.domain.errors import (
    AlreadyExists,
    Busy,
    Conflict,
    Forbidden,
    InvalidInput,
    MoothallError,
    NotFound,
    Refused,
    Unavailable,
)

CORRECTABLE = (AlreadyExists, Busy, Conflict, InvalidInput, NotFound, Refused, Unavailable)
CORRECTABLE_OR_FORBIDDEN = (*CORRECTABLE, Forbidden)
"""For a form in which the refusal may be about one field, or that holds words worth keeping."""
_STATUSES = {Forbidden: 403, Busy: 429, Unavailable: 503}

_NAMED = re.compile(r"(?<!\w)'[^']*'|`(\w+)([^`]*)`")
"""A name in backticks. What is in quotation marks was typed, and is matched only to be skipped."""
_ASKED_AS = {
    "content": ("interjection",),
    "group": ("member",),
    "id": ("debate", "other"),
    "key": ("member",),
    "max_rounds": ("rounds",),
    "new_name": ("name",),
    "note": ("lesson",),
    "person": ("member",),
    "query": ("q",),
    "seat": ("speaker", "given"),
    "seats": ("model",),
    "vote": ("own_answer", "place-1"),
}
"""A request's field, and the other names that forms have for it."""
_REWORDED = {
    r"(?<!')\bforce_closed\b": "stopped",
    r"^The request must": "You must",
    r"^The request needs": "Give",
    r"is not valid: input should be '.*": "is not one of the choices.",
    r"is not valid: input should be a valid integer.*": "must be a whole number.",
    r"is not valid: input should be a (valid|finite) number.*": "must be a number.",
    r"is not valid: input should be greater than or equal to": "must be at least",
    r"is not valid: input should be less than or equal to": "must be at most",
    r"is not valid: input should be": "must be",
}


def status_of(error: MoothallError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def field_at_fault(error: MoothallError, fields: Sequence[Field]) -> Field | None:
    """The field that the error is `about`, or names in backticks, or whose value it quotes."""
    message = str(error)
    paths = [error.field or "", *map("".join, _NAMED.findall(message))]
    named = (_field_called(path, fields) for path in paths)
    typed = (each for each in fields if each.value.strip())
    quoted = (each for each in typed if f"'{each.value.strip()}'".lower() in message.lower())
    return next(filter(None, (*named, *quoted)), None)


def in_plain_words(message: str, fields: Sequence[Field] = ()) -> str:
    """The message with each field called by its label, and no name that only the API uses."""

    def name(named: re.Match[str]) -> str:
        if not named[1]:
            return named[0]
        if field := _field_called(named[1] + named[2], fields):
            item = re.fullmatch(r" (item \d+)", named[2])
            label = f"\u201c{field.label}\u201d"
            return f"{capitalised(item[1])} of {label}" if item else label
        if named.start() == 0:
            return f"The {spaced(named[1])}"
        return spaced(named[1]) if "_" in named[1] and named[1].islower() else named[0]

    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    return _NAMED.sub(name, message)


def _field_called(path: str, fields: Sequence[Field]) -> Field | None:
    """A path is a name and what is under it, such as `options item 2` or `seats skeptic`."""
    name, _, under = path.partition(" ")
    names = (name, *_ASKED_AS.get(name, ()))
    by_name = (field for each in names for field in fields if field.name == each)
    by_label = (field for field in fields if field.label == spaced(under))
    return next(by_name, None) or next(by_label, None)
