"""Dates and times as people write them, and as the log does."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator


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


Since = Annotated[str, BeforeValidator(partial(moment, of_day=time.min))]
Until = Annotated[str, BeforeValidator(partial(moment, of_day=time.max))]


Span = tuple[str | None, str | None]
"""The first and last time, as the log writes them. None leaves that end open."""
