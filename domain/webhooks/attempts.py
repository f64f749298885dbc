"""Signing an attempt, and what follows from its answer, by Standard Webhooks 1.0.0."""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Literal, NamedTuple

SECRET_BYTES = 32
RETRY_SECONDS = (5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
"""The specification's example: ten attempts in a little over three days."""

DeliveryState = Literal["pending", "delivered", "failed", "gone"]
"""While one of its deliveries is `gone`, a webhook is sent nothing."""
DeliveryFault = Literal["address_refused", "unresolved", "unreachable", "tls", "timeout"]

_SECRET_PREFIX = "whsec_"
_GONE = 410
_JITTER = 0.1
_LONGEST_ASKED = 86_400


class Reply(NamedTuple):
    """The receiver's HTTP status, or why there was none."""

    status: int | None = None
    fault: DeliveryFault | None = None
    retry_after: float = 0


def new_secret(random: bytes) -> str:
    return _SECRET_PREFIX + b64encode(random).decode()


def signed_headers(secret: str, message_id: str, unix_time: int, payload: str) -> dict[str, str]:
    key = b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{unix_time}.{payload}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(unix_time),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }


def after_attempt(
    reply: Reply, attempts: int, delays: Sequence[float], chance: float
) -> tuple[DeliveryState, float | None]:
    """The delivery's state, and the seconds until its next attempt. `chance` is from 0 to 1."""
    if reply.status and 200 <= reply.status < 300:
        return "delivered", None
    if reply.status == _GONE:
        return "gone", None
    if attempts > len(delays):
        return "failed", None
    delay = delays[attempts - 1] * (1 + _JITTER * chance)
    return "pending", max(delay, min(reply.retry_after, _LONGEST_ASKED))
