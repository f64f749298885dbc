"""Which requests go to the connectrpc library. Unary JSON stays with FastAPI."""

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from moothall.adapters.http.rpc import contract
from moothall.domain.errors import InvalidInput, NotFound

_PROTOCOLS = ("connect+", "grpc+", "grpc-web+")
_NATIVE_GRPC = ("application/grpc", "application/grpc+proto", "application/grpc+json")
_MEDIA_TYPES = {
    *("application/proto", "application/grpc", "application/grpc-web"),
    *(f"application/{protocol}{codec}" for protocol in _PROTOCOLS for codec in ("proto", "json")),
}


class NoSuchMethod(NotFound):
    code = "unimplemented"


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def has_rpc_media_type(request: Request) -> bool:
    return media_type(request) in _MEDIA_TYPES


def _lacks_trailers(request: Request) -> bool:
    """Native gRPC sends its status in trailers, which this server has only on HTTP/2."""
    extensions = request.scope.get("extensions") or {}
    return media_type(request) in _NATIVE_GRPC and "http.response.trailers" not in extensions


def is_rpc(request: Request) -> bool:
    serves_rpc = hasattr(request.app.state, "rpc")  # a worker's server does not
    is_call = serves_rpc and request.method == "POST" and has_rpc_media_type(request)
    return is_call and request.scope["path"] in contract.methods() and not _lacks_trailers(request)


def require_served(request: Request) -> None:
    if _lacks_trailers(request):
        raise InvalidInput("Native gRPC needs HTTP/2: start the server with `--http2`.")
    if not is_rpc(request):
        raise NoSuchMethod("There is no such method; the .proto files list them.")


class RpcMiddleware:
    def __init__(self, app: ASGIApp, rpc: ASGIApp) -> None:
        self._app = app
        self._rpc = rpc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        chosen = self._rpc if scope["type"] == "http" and is_rpc(Request(scope)) else self._app
        await chosen(scope, receive, send)
