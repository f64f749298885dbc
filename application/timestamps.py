"""Dates and times as people write them, and as the log does."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

NEVER = "never"
_UNITS = {"y": 365 * 86_400, "d": 86_400, "h": 3600, "s": 1}
_DURATION = re.compile(r"([0-9]{1,10}) *(y|years?|d|days?|h|hours?|s|seconds?)")
_LONGEST = 100 * _UNITS["y"]


def timestamp(when: datetime | None = None) -> str:
    """A time, by default the present, as the log writes it."""
    return iso_time(when.astimezone(UTC) if when else datetime.now(UTC), "microseconds")


def iso_time(when: datetime, timespec: str = "auto") -> str:
    """With `Z` for UTC. Any other offset is kept."""
    return when.isoformat(timespec=timespec).replace("+00:00", "Z")


def moment(value: object, of_day: time = time.min) -> str:
    """As the log writes times, so that they compare as text. A bare date is taken at `of_day`."""
    with suppress(ValueError):
        return timestamp(datetime.combine(date.fromisoformat(str(value)), of_day, UTC))
    try:
        read = datetime.fromisoformat(str(value))
        return timestamp(read if read.tzinfo else read.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise ValueError("must be a date such as 2026-01-31, or an ISO 8601 time") from None


def from_now(seconds: float) -> str:
    return timestamp(datetime.fromisoformat(timestamp()) + timedelta(seconds=seconds))


def seconds_in(duration: str) -> int | None:
    """None for `never`. There is no `m`, since minutes taken for months would erase too soon."""
    if (written := duration.strip().lower()) == NEVER:
        return None
    parts = _DURATION.fullmatch(written)
    if not parts or not 0 < (seconds := int(parts[1]) * _UNITS[parts[2][0]]) <= _LONGEST:
        raise ValueError("must be `never`, or a time such as 12h, 90d or 7y, from 1s to 100y")
    return seconds


def duration_of(seconds: int | None) -> str:
    if seconds is None:
        return NEVER
    return next(f"{seconds // size}{unit}" for unit, size in _UNITS.items() if seconds % size == 0)


Duration = Annotated[
    str, Field(max_length=32), AfterValidator(lambda written: duration_of(seconds_in(written)))
]
Since = Annotated[str, BeforeValidator(partial(moment, of_day=time.min))]
Until = Annotated[str, BeforeValidator(partial(moment, of_day=time.max))]


Span = tuple[str | None, str | None]
"""The first and last time, as the log writes them. None leaves that end open."""
