"""Security checks on every request. A web page in the user's browser can reach loopback too."""

import asyncio
import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moothall.adapters.http.errors import NotJson, refusal
from moothall.adapters.http.pages import Pages
from moothall.application.app import Application
from moothall.application.logging import log
from moothall.application.messages.commands import OpenDebate
from moothall.application.messages.context import MAX_REQUEST_BYTES
from moothall.domain.errors import Forbidden, InvalidInput, MoothallError, Unavailable

MAX_BODY_BYTES = 2_000_000
MAX_BODY_VALUES = 20_000
"""Validation explains every bad value, and a million of them would stall the server for seconds."""
MAX_FORM_FIELDS = 1000
OPEN_PATHS = ("/healthz", "/readyz")
"""A load balancer has no key, and these tell it only yes or no."""

_FORM = "application/x-www-form-urlencoded"
_FORM_WITH_FILES = "multipart/form-data"
_WITH_CONTEXT = (
    *(f"/moothall.v1.DebateService/{name}" for name in ("Ask", "OpenDebate", "EstimateDebate")),
    *("/mcp", "/new"),
)
_HOST = re.compile(r"([^:\[\]]+|\[[^\]]+\])(:\d{1,5})?")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class SecurityMiddleware:
    """Leaves the `caller` and its `credential` in the request's state."""

    def __init__(
        self, app: ASGIApp, application: Application, hosts: Collection[str], pages: Pages
    ) -> None:
        self._app = app
        self._application = application
        self._pages = pages
        self._hosts = {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS:
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            self._require_ours(request.headers)
            is_page = self._pages.owns(request)
            if not (is_page and self._pages.is_open(request)):
                await asyncio.to_thread(self._admit, request, is_page)
            body = await _body(request, _body_limit(request))
            (_check_form if is_page else _check_json)(request, body)
            unread: list[Message] = [{"type": "http.request", "body": body}]
        except ClientDisconnect:
            return
        except MoothallError as error:
            await refusal(request, error)(scope, receive, send)
            return

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    def _admit(self, request: Request, is_page: bool) -> None:
        """Only a page takes a session from a cookie, which a browser sends unasked."""
        session = self._pages.session_of(request) if is_page else None
        request.state.credential = credential = _bearer(request.headers) or session
        try:
            request.state.caller = self._application.authenticate(credential)
        except Unavailable as error:  # may name the database's host, and the caller is anonymous
            log.error("store_unavailable", cause=str(error))
            raise Unavailable("The store cannot be used, and nothing was changed.") from None

    def _require_ours(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        parts = _HOST.fullmatch(host)
        if not parts or parts[1].strip("[]") not in self._hosts:
            raise Forbidden("The Host header is not a name of this server; see `--allow-host`.")
        # Behind a TLS proxy the page's scheme is not the one that reaches this server.
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("Requests from another Origin are refused.")


def _bearer(headers: Headers) -> str | None:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


def _body_limit(request: Request) -> int:
    has_context = request.scope["path"] in _WITH_CONTEXT and request.state.caller.may(OpenDebate)
    return MAX_REQUEST_BYTES if has_context else MAX_BODY_BYTES


async def _body(request: Request, limit: int) -> bytes:
    too_big = InvalidInput(f"The request body is over the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_big
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_big
    return bytes(body)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _check_form(request: Request, body: bytes) -> None:
    """Any site can make a browser post a form, so a post must show that it is from our page."""
    has_files = _media_type(request) == _FORM_WITH_FILES and request.scope["path"] in _WITH_CONTEXT
    if body and _media_type(request) != _FORM and not has_files:
        raise InvalidInput(f"Send Content-Type: {_FORM}.")
    if not has_files and body.count(b"&") >= MAX_FORM_FIELDS:
        raise InvalidInput(f"The form is over the limit of {MAX_FORM_FIELDS:,} fields.")
    if request.method in ("GET", "HEAD") or _bearer(request.headers):
        return
    headers = request.headers
    if "origin" not in headers or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Forbidden("A form is accepted only from this server's own pages.")


def _check_json(request: Request, body: bytes) -> None:
    if body and _media_type(request) != "application/json":
        raise NotJson("Send Content-Type: application/json.")
    if b"\0" in body:  # UTF-16 would parse, and hide its values from the count
        raise InvalidInput("The request body is not valid JSON in UTF-8.")
    if _values_in(body) > MAX_BODY_VALUES and _values_in(_STRING.sub(b"", body)) > MAX_BODY_VALUES:
        raise InvalidInput(
            f"The request body is over the limit of {MAX_BODY_VALUES:,} JSON values."
        )


def _values_in(body: bytes) -> int:
    """An upper bound on the JSON's values: `,`, `[` or `{` precedes each in a list or object."""
    return sum(map(body.count, b",[{"))
