"""Security checks on every request. A web page in the user's browser can reach loopback too."""

import asyncio
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from ipaddress import ip_address

from fastapi.routing import iter_route_contexts
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moothall.adapters.http.body_limits import (
    WITH_CONTEXT,
    check_json,
    gunzip,
    limit_for,
    read_body,
)
from moothall.adapters.http.errors import NO_SUCH_PAGE, NotJson, refusal, wants_a_page
from moothall.adapters.http.pages import Pages
from moothall.adapters.http.rpc.negotiation import has_rpc_media_type, media_type, require_served
from moothall.application.app import Application
from moothall.application.logging import log
from moothall.domain.errors import (
    Forbidden,
    InvalidInput,
    MoothallError,
    NotFound,
    Unauthenticated,
    Unavailable,
)

MAX_FORM_FIELDS = 1000
OPEN_PATHS = ("/healthz", "/readyz")
"""A load balancer has no key, and these tell it only yes or no."""

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_FORM = "application/x-www-form-urlencoded"
_FORM_WITH_FILES = "multipart/form-data"
_HOST = re.compile(r"([^:\[\]]+|\[[^\]]+\])(:\d{1,5})?")


class SecurityMiddleware:
    """Leaves the `caller` and its `credential` in the request's state."""

    def __init__(
        self,
        app: ASGIApp,
        application: Application,
        hosts: Collection[str],
        pages: Pages,
        routes: Sequence[BaseRoute],
    ) -> None:
        self._app = app
        self._application = application
        self._pages = pages
        self._hosts = {host.lower() for host in (*_LOOPBACK, *hosts)}
        self._paths = [route.path_regex for route in iter_route_contexts(routes) if route.path]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS:
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            self._require_ours(request)
            if self._is_astray(request):
                with suppress(Unauthenticated):  # the page only shows who is signed in
                    await asyncio.to_thread(self._admit, request, is_page=True)
                raise NotFound(NO_SUCH_PAGE)
            is_page = self._pages.owns(request)
            if not (is_page and self._pages.is_open(request)):
                await asyncio.to_thread(self._admit, request, is_page)
            body = await (_form if is_page else _message)(request)
            unread: list[Message] = [{"type": "http.request", "body": body}]
        except ClientDisconnect:
            return
        except MoothallError as error:
            await refusal(request, error)(scope, receive, send)
            return

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    def _is_astray(self, request: Request) -> bool:
        """Whether a browser asks for a path that is neither a page's nor an API's."""
        if not wants_a_page(request) or has_rpc_media_type(request):
            return False
        path = request.scope["path"].rstrip("/") or "/"  # the router redirects such a slash away
        return not any(known.match(path) for known in self._paths)

    def _admit(self, request: Request, is_page: bool) -> None:
        """Only a page takes a session from a cookie, which a browser sends unasked."""
        session = self._pages.session_of(request) if is_page else None
        request.state.credential = credential = _bearer(request.headers) or session
        try:
            request.state.caller = self._application.authenticate(credential)
        except Unavailable as error:  # may name the database's host, and the caller is anonymous
            log.error("store_unavailable", cause=str(error))
            raise Unavailable("The store cannot be used, and nothing was changed.") from None

    def _require_ours(self, request: Request) -> None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = parts[1].strip("[]") if (parts := _HOST.fullmatch(host)) else None
        # Prometheus scrapes each node by its address. Only a name can be rebound by a hostile page.
        is_scrape = request.scope["path"] == "/metrics" and _is_address(name)
        if name not in self._hosts and not is_scrape:
            raise Forbidden("The Host header is not a name of this server; see `--allow-host`.")
        # Behind a TLS proxy the page's scheme is not the one that reaches this server.
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("Requests from another Origin are refused.")


def _is_address(host: str | None) -> bool:
    try:
        return bool(ip_address(host or "").version)
    except ValueError:
        return False


def _bearer(headers: Headers) -> str | None:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


async def _form(request: Request) -> bytes:
    """Any site can make a browser post a form, so a post must show that it is from our page."""
    body = await read_body(request)
    has_files = media_type(request) == _FORM_WITH_FILES and request.scope["path"] in WITH_CONTEXT
    if body and media_type(request) != _FORM and not has_files:
        raise InvalidInput(f"Send Content-Type: {_FORM}.")
    if not has_files and body.count(b"&") >= MAX_FORM_FIELDS:
        raise InvalidInput(f"The form is over the limit of {MAX_FORM_FIELDS:,} fields.")
    if request.method in ("GET", "HEAD") or _bearer(request.headers):
        return body
    headers = request.headers
    if "origin" not in headers or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Forbidden("A form is accepted only from this server's own pages.")
    return body


async def _message(request: Request) -> bytes:
    if has_rpc_media_type(request):
        require_served(
            request
        )  # first, since a stream of requests, such as reflection's, has no end
        return await read_body(request)
    body, encoding = await read_body(request), request.headers.get("content-encoding", "").lower()
    if body and media_type(request) != "application/json":
        raise NotJson("Send Content-Type: application/json.")
    if body and encoding == "gzip":
        body = gunzip(body, limit_for(request))
    elif body and encoding not in ("", "identity"):
        raise InvalidInput("The only Content-Encoding that is accepted is gzip.")
    check_json(body)
    return body
