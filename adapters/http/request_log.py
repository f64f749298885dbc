"""One log line and one count for each request, whatever becomes of it."""

import re
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from http import HTTPMethod

from fastapi.routing import iter_route_contexts
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from moothall.adapters.http.errors import error_response
from moothall.adapters.http.metrics import Metrics
from moothall.adapters.http.rpc.streams import STREAMS
from moothall.adapters.log_handlers import describe
from moothall.application.logging import debates_touched, log

_SANE_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_CLIENT_LEFT = 499  # nginx's status for a request that got no answer


class Observer:
    """Logs a request by its route's template, since the path and query may hold debate text."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._metrics = metrics
        # Matched here: a request that the security middleware refuses never reaches the router.
        self._templates = [(r.path_regex, r.path) for r in iter_route_contexts(routes) if r.path]
        self._templates += [(re.compile(f"{re.escape(path)}$"), path) for path in STREAMS]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started, status = Request(scope), time.perf_counter(), None
        given = request.headers.get("x-request-id", "")
        request_id = given if _SANE_ID.fullmatch(given) else uuid.uuid4().hex
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        route = next((t for form, t in self._templates if form.match(scope["path"])), "other")
        debates: set[str] = set()

        async def marking(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers["X-Request-Id"] = request_id
                self._metrics.answered(method, route, status, time.perf_counter() - started)
                if headers.get("content-type", "").startswith("text/event-stream"):
                    meanwhile.enter_context(self._metrics.streams.track_inprogress())
            await send(message)

        with bound_contextvars(request_id=request_id), ExitStack() as meanwhile:
            meanwhile.callback(debates_touched.reset, debates_touched.set(debates))
            try:
                await self._app(scope, receive, marking)
            except Exception as error:
                log.error("request_failed", **describe(error))
                if status is None:
                    cause = "The server failed to handle this request."
                    await error_response(request, "internal", cause)(scope, receive, marking)
            finally:
                caller = getattr(request.state, "caller", None)
                log.info(
                    "request",
                    method=method,
                    route=route,
                    status=status or _CLIENT_LEFT,
                    code=getattr(request.state, "rpc_code", None),  # gRPC fails with status 200
                    duration_ms=round((time.perf_counter() - started) * 1000, 1),
                    actor=caller and caller.actor.name,
                    debate=debates.pop() if len(debates) == 1 else None,
                )
