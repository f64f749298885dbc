"""Hooks under every SDK's HTTP client, which decide what is sent and keep what came back.

The SDKs add keys and headers from the environment, and each reports a failure in its own way, some
without the headers. One layer down they are all alike.
"""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from moothall.adapters.providers.http.body_limit import limit_body
from moothall.adapters.providers.http.endpoints import Endpoint

_PLAIN_HEADERS = {
    "accept": "application/json",
    "content-type": "application/json",
    "user-agent": "moothall",
}
_READ_BACK_BY_SDK = "x-stainless-raw-response"

NO_KEY = "no-key"
"""Given to an SDK, so that it looks for no key of its own. It is never sent."""


@dataclass
class Exchange:
    response: httpx2.Response | None = None
    """Ollama's SDK gives an `httpx` response, which has the same interface."""
    too_large: bool = False

    def overflow(self) -> None:
        self.too_large = True

    def body(self) -> object:
        """The JSON that came back, else the text of a page. None for a stream."""
        if self.response is None or not is_whole(self.response):
            return None
        try:
            return self.response.json()
        except (ValueError, RecursionError):
            return self.response.text


_current: ContextVar[Exchange] = ContextVar("exchange")


@asynccontextmanager
async def watched() -> AsyncIterator[Exchange]:
    """Capture the response to one request, and close it however the block ends."""
    exchange = Exchange()
    token = _current.set(exchange)
    try:
        yield exchange
    finally:
        _current.reset(token)
        if exchange.response is not None:
            await exchange.response.aclose()


def is_whole(response: httpx2.Response) -> bool:
    """Whether the response is one document rather than a stream, whatever was asked for."""
    kind = response.headers.get("content-type", "").lower()
    return not response.is_success or kind.startswith(("application/json", "text/html"))


def client_options(
    endpoint: Endpoint, key_header: str, required: Mapping[str, str]
) -> dict[str, Any]:
    """Arguments for an `httpx` or `httpx2` client."""

    async def sending(request: httpx2.Request) -> None:
        headers = request.headers
        if endpoint.sealed:
            for name in set(headers) - {_READ_BACK_BY_SDK}:
                del headers[name]
            headers["host"] = request.url.netloc.decode()
            headers["content-length"] = str(len(request.content))
            headers.update({**_PLAIN_HEADERS, **required})
        headers["accept-encoding"] = "identity"  # one compressed chunk can outgrow the limit
        if endpoint.key:
            scheme = "Bearer " if key_header == "authorization" else ""
            headers[key_header] = scheme + endpoint.key
        elif headers.get(key_header, "").endswith(NO_KEY):
            del headers[key_header]

    async def received(response: httpx2.Response) -> None:
        exchange = _current.get()
        limit_body(response, exchange.overflow)
        if is_whole(response):
            await response.aread()
        exchange.response = response

    # Loading the trusted certificates takes 45 ms, and plain HTTP needs none: so trust nothing.
    plain = endpoint.url.startswith("http://")
    return {
        **({"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)} if plain else {}),
        "event_hooks": {"request": [sending], "response": [received]},
        "follow_redirects": False,  # a key in any header but Authorization would go along
        "timeout": None,  # the caller's deadline covers the whole turn
    }
