"""What an HTTP failure means: its kind, and whether and when to try again."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from moothall.application.ports import ProviderFailure
from moothall.domain.terms import Fault

_FAULTS = {401: Fault.AUTH, 402: Fault.QUOTA, 403: Fault.AUTH, 429: Fault.RATE_LIMITED}


def from_status(
    status: int, message: str, headers: Mapping[str, str], *, quota_spent: bool = False
) -> ProviderFailure:
    if quota_spent:
        return ProviderFailure(Fault.QUOTA, message)
    passing = status in (408, 409, 429) or status >= 500
    fault = _FAULTS.get(status, Fault.SERVER_ERROR if passing else Fault.BAD_REQUEST)
    return ProviderFailure(fault, message, retry=passing, wait=retry_after(headers))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from `retry-after-ms`, or `Retry-After` as seconds or a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) / per_second
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    try:
        when = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    return max((when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
