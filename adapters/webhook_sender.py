"""Posting a webhook's delivery, to an address that was checked and to no other."""

from __future__ import annotations

import asyncio
import socket
import ssl
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from moothall.domain.webhooks.addresses import is_public
from moothall.domain.webhooks.attempts import DeliveryFault, Reply

if TYPE_CHECKING:
    import httpx

_SECONDS = 20  # the specification advises 15 to 30
_CONNECT_SECONDS = 5
_HEADERS = {"Content-Type": "application/json", "User-Agent": "moothall"}


def _resolve(host: str) -> Sequence[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class HttpSender:
    """It uses a bare transport, since a client would take proxies from the environment.

    Nor does a transport follow redirects, keep cookies or log the URL.
    """

    def __init__(
        self,
        *,
        allow_private: bool,
        resolve: Callable[[str], Sequence[str]] = _resolve,
        transport: httpx.AsyncBaseTransport | None = None,
        seconds: float = _SECONDS,
    ) -> None:
        self._allow_private = allow_private
        self._resolve = resolve
        self._transport = transport
        self._seconds = seconds

    async def post(self, url: str, headers: Mapping[str, str], payload: str) -> Reply:
        try:
            async with asyncio.timeout(self._seconds):
                return await self._post(url, headers, payload)
        except TimeoutError:
            return Reply(fault="timeout")

    async def _post(self, url: str, headers: Mapping[str, str], payload: str) -> Reply:
        import httpx
        from anyio import CapacityLimiter, to_thread

        try:
            target = httpx.URL(url)
            host = target.raw_host.decode()
            # In a thread of its own, so that slow name servers cannot use up the store's threads.
            addresses = await to_thread.run_sync(
                self._resolve, host, abandon_on_cancel=True, limiter=CapacityLimiter(1)
            )
        except (httpx.InvalidURL, OSError, UnicodeError):
            return Reply(fault="unresolved")
        fault: DeliveryFault = "address_refused"
        for address in addresses if self._allow_private else filter(is_public, addresses):
            # The address takes the name's place, so that no second look-up can give another.
            request = httpx.Request(
                "POST",
                target.copy_with(host=address),
                headers={**_HEADERS, **headers, "Host": target.netloc.decode()},
                content=payload,
                extensions={"sni_hostname": host, "timeout": {"connect": _CONNECT_SECONDS}},
            )
            try:
                response = await self._connections().handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                fault = "tls" if _is_about_tls(error) else "unreachable"
                continue
            except (httpx.HTTPError, OSError):
                return Reply(fault="unreachable")
            await response.aclose()  # with its body unread
            return Reply(response.status_code, retry_after=_retry_after(response.headers))
        return Reply(fault=fault)

    def _connections(self) -> httpx.AsyncBaseTransport:
        """None is kept open: one that was verified for a name must not serve another."""
        import httpx

        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self._transport = self._transport or httpx.AsyncHTTPTransport(limits=limits)
        return self._transport


def _is_about_tls(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None


def _retry_after(headers: Mapping[str, str]) -> float:
    """It is in seconds, or a date (RFC 9110, section 10.2.3)."""
    from email.utils import parsedate_to_datetime

    value = headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        if value.isdecimal():
            return float(value)
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0
