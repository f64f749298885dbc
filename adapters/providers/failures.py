"""Classifying a provider's error: its kind, and whether and when to try again."""

import json
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from moothall.adapters.providers.json_access import dig
from moothall.adapters.providers.web_pages import without_markup
from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import Fault

_FAULTS = {401: Fault.AUTH, 402: Fault.QUOTA, 403: Fault.AUTH, 429: Fault.RATE_LIMITED}
# An error sent with a 200, or by a program, has no status, so one is inferred from its text.
_STATUS_IN_WORDS = {
    401: r"authentication_error|unauthorized|invalid api key|not logged in|/login|auth method",
    404: r"not_found_error|model_?not_?found",
    400: r"invalid_request_error|unknown (option|argument)|unexpected argument",
    429: r"rate.?limit|too many requests",
    500: r"overloaded_error|api_error|server_error",
}
# Not "exceeded your current quota": Gemini says that of a limit that lifts within the minute.
_SPENT = re.compile(
    r"insufficient_quota|billing_error|credit balance|usage limit|hit your limit"
    r'|"quotaId": "[^"]*PerDay',
    re.I,
)
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length"
    r"|(prompt|input) (is )?too long|input token count.{0,40}exceeds"
    r"|exceed[^.]{0,40}context (length|window|size|limit)"
    r"|n_keep.{0,20}>= ?n_ctx|greater than the context length|context length of only",
    re.I,
)
_WINDOW = re.compile(
    r"(?:context (?:length|window|size)(?: is| of| of only)? \(?|tokens allowed \(?"
    r'|n_ctx"?: |n_ctx \(|\w > )'
    r"(\d{3,9})\b",
    re.I,
)
_OUTPUT_CEILING = re.compile(
    r"max.?(?:completion.?|output.?|new.?)?tokens.{0,100}?"
    r"(?:at most|equal to|\d >|<=|\[1,|\(inclusive\) to) \W?(\d{3,6})\b( \(exclusive)?",
    re.I,
)
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d{1,9}(?:\.\d+)?)s"')


def from_error(
    message: str, error: object, status: int | None = None, headers: Mapping[str, str] | None = None
) -> ProviderFailure:
    """Classify the provider's `error`, of any shape. `message` is what will be stored."""
    words = words_of(error)
    status = status or _status_in(error, words)
    if _SPENT.search(words):
        return ProviderFailure(Fault.QUOTA, message)
    if status == 413 or (status != 429 and _TOO_LONG.search(words)):
        window = _WINDOW.search(words)
        return ProviderFailure(Fault.TOO_LONG, message, window=int(window[1]) if window else None)
    if "API_KEY_INVALID" in words:  # Gemini answers 400 to a wrong key
        return ProviderFailure(Fault.AUTH, message)
    if status is None:
        return ProviderFailure(Fault.MALFORMED, message, retry=True)
    passing = status in (408, 409, 429) or status >= 500
    fault = _FAULTS.get(status, Fault.SERVER_ERROR if passing else Fault.BAD_REQUEST)
    delay = _RETRY_DELAY.search(words)
    wait = float(delay[1]) if delay else retry_after(headers or {})
    overloaded = status in (503, 529) or "overloaded_error" in words
    return ProviderFailure(fault, message, retry=passing, wait=wait, overloaded=overloaded)


def output_ceiling(complaint: str) -> int | None:
    """The highest output limit that the model takes, if that is what a refusal says."""
    stated = _OUTPUT_CEILING.search(complaint)
    return int(stated[1]) - bool(stated[2]) if stated else None


def error_in(body: object) -> object:
    """The error itself, out of the list or envelope that some servers put round it."""
    body = dig(body, 0) or body
    return dig(body, "error") or body


def message_in(error: object) -> str:
    said = dig(error, "message") or dig(error, "detail") or error or "no message"
    return without_markup(str(said))


def words_of(error: object) -> str:
    return error if isinstance(error, str) else json.dumps(error, default=str)


def _status_in(error: object, words: str) -> int | None:
    code = dig(error, "code")
    if isinstance(code, int) and 400 <= code < 600:
        return code
    signs = _STATUS_IN_WORDS.items()
    return next((status for status, sign in signs if re.search(sign, words, re.I)), None)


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
