"""Showing a form again when its command is refused, with the cause and what was typed."""

import re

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


def status_of(error: MoothallError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def by_field(error: MoothallError) -> dict[str, str]:
    """The error under the name of the field that it begins with, if it begins with one."""
    named = re.match(r"`(\w+)([^`]*)`", str(error))
    return (
        {named[1]: f"{named[2].strip().capitalize() or 'This'}{str(error)[named.end() :]}"}
        if named
        else {}
    )
