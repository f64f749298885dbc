"""The one translation from the connectrpc library's calls to the functions that answer JSON."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from contextvars import ContextVar
from functools import partial
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from protobuf import DescMethod, Message, message_from_json_value
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from moothall.adapters.http.body_limits import limit_for
from moothall.adapters.http.errors import HEADERS
from moothall.adapters.http.routing import Method
from moothall.adapters.http.rpc import contract
from moothall.adapters.http.rpc.codecs import (
    BinaryCodec,
    JsonCodec,
    LimitedGzip,
    as_connect_errors,
)
from moothall.adapters.http.rpc.proto_json import to_proto_json
from moothall.adapters.http.rpc.streams import STREAMS, WatchedEvent, watched
from moothall.application.app import Application
from moothall.application.messages.fields import validate
from moothall.application.messages.streams import WatchDebate, WatchLog

Context = RequestContext[Any, Any]

_request: ContextVar[Request] = ContextVar("request")


class RpcServer(ConnectASGIApplication[None]):
    """It takes a request that the security middleware has admitted, or one that it has refused."""

    def __init__(self, application: Application, unary: Mapping[str, Method]) -> None:
        self._application = application
        self._unary = unary
        super().__init__(
            service=None,
            endpoints=lambda _: self._all_endpoints(),
            interceptors=[_Admission(unary)],
            read_max_bytes=None,  # the middleware has read the body, and LimitedGzip does the rest
            compressions=[LimitedGzip(lambda: limit_for(_request.get()))],
            codecs=[BinaryCodec(), JsonCodec()],
        )

    @property
    def path(self) -> str:
        return contract.PREFIX

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = _request.set(Request(scope))
        # The library reads headers as UTF-8, and would fail on one that is not.
        headers = [(name, value.decode("latin-1").encode()) for name, value in scope["headers"]]
        try:
            await self({**scope, "headers": headers}, receive, send)  # type: ignore[arg-type]
        finally:
            _request.reset(token)

    def _all_endpoints(self) -> dict[str, Any]:
        return {
            path: Endpoint.server_stream(_info(method), partial(self._watch, STREAMS[path]))
            if path in STREAMS
            else Endpoint.unary(_info(method), partial(self._call, self._unary[path]))
            for path, method in contract.methods().items()
        }

    async def _call(self, method: Method, fields: Any, ctx: Context) -> Message:
        request = _request.get()
        with as_connect_errors():
            client = self._application.client(request.state.caller)
            call = method.call(validate(method.kind, fields), client, request.headers)
            # The library cancels a call whose client leaves, and a command must not stop halfway.
            answer: Message = message_from_json_value(ctx.method.output, await asyncio.shield(call))
            return answer

    async def _watch(
        self, kind: type[WatchDebate | WatchLog], fields: Any, ctx: Context
    ) -> AsyncIterator[Message]:
        request, output = _request.get(), ctx.method.output
        state, application = request.state, self._application
        with as_connect_errors(), request.app.state.metrics.streams.track_inprogress():
            query = validate(kind, fields)
            feed = await asyncio.to_thread(application.client(state.caller).query, query)
            allowed = application.while_authenticated(state.credential, feed, state.caller)
            async with aclosing(allowed):
                async for fed in allowed:
                    yield as_message(watched(fed), output)


def as_message(event: WatchedEvent, output: type[Message]) -> Message:
    return message_from_json_value(output, to_proto_json(output.desc(), event.model_dump()))


class _Admission:
    """Runs before the body is read, and has the library send a refusal in the caller's protocol."""

    def __init__(self, unary: Mapping[str, Method]) -> None:
        self._kinds = {path: method.kind for path, method in unary.items()} | STREAMS

    async def on_start(self, ctx: Context) -> None:
        request = _request.get()
        if refused := getattr(request.state, "refused", None):
            raise ConnectError(Code(refused.code), refused.message)
        with as_connect_errors():
            request.state.caller.require(self._kinds[request.scope["path"]])

    async def on_end(self, token: None, ctx: Context, error: Exception | None, /) -> None:
        if isinstance(error, ConnectError):
            _request.get().state.rpc_code = error.code.value
            ctx.response_headers.update(HEADERS.get(error.code.value, {}))


def _info(method: DescMethod) -> MethodInfo[Any, Any]:
    is_stream = method.method_kind == "server_streaming"
    return MethodInfo(
        name=method.name,
        service_name=method.parent.type_name,
        input=method.input.type,
        output=method.output.type,
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM if is_stream else StreamType.UNARY,
    )
