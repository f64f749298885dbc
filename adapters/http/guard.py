"""What every request must pass first. A web page in the user's browser can reach loopback too."""

import re

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moothall.adapters.http.errors import error_response

MAX_BODY_BYTES = 2_000_000

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            admitted = _foreign(request.headers) or await _body(request)
        except ClientDisconnect:
            return
        if isinstance(admitted, Response):
            await admitted(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": admitted}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)


def _foreign(headers: Headers) -> Response | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return error_response(
            "permission_denied", "The Host header must name the loopback address."
        )
    if origin is not None and origin.lower() != f"http://{host.lower()}":
        return error_response("permission_denied", "Requests from another Origin are refused.")
    return None


async def _body(request: Request) -> bytes | Response:
    too_big = f"The request body is over the limit of {MAX_BODY_BYTES:,} bytes."
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return error_response("invalid_argument", too_big)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return error_response("invalid_argument", too_big)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if body and media_type != "application/json":
        return error_response("invalid_argument", "Send Content-Type: application/json.", 415)
    return bytes(body)
