"""Showing a form again when its command is refused, with the cause and what was typed."""

import re

from moothall.domain.errors import (
    AlreadyExists,
    Busy,
    Conflict,
    InvalidInput,
    MoothallError,
    NotFound,
    Refused,
    Unavailable,
)

CORRECTABLE = (AlreadyExists, Busy, Conflict, InvalidInput, NotFound, Refused, Unavailable)


def status_of(error: MoothallError) -> int:
    return 429 if isinstance(error, Busy) else 503 if isinstance(error, Unavailable) else 400


def by_field(error: MoothallError) -> dict[str, str]:
    """The error under the name of the field that it begins with, if it begins with one."""
    named = re.match(r"`(\w+)([^`]*)`", str(error))
    return (
        {named[1]: f"{named[2].strip().capitalize() or 'This'}{str(error)[named.end() :]}"}
        if named
        else {}
    )
