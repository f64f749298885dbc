"""MCP over streamable HTTP. It keeps no sessions, so any node can answer any request."""

from fastapi import APIRouter
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager

from moothall.adapters.mcp.server import create_server
from moothall.application.app import Application
from moothall.application.messages.context import MAX_REQUEST_BYTES


def mcp_router(application: Application, wait_seconds: float | None = None) -> APIRouter:
    """For an app that checks Host and Origin, and leaves the `caller` in each request's state."""
    server = create_server(lambda request: application.client(request.state.caller), wait_seconds)
    manager = StreamableHTTPSessionManager(
        server, stateless=True, max_request_body_size=MAX_REQUEST_BYTES
    )
    router = APIRouter(lifespan=lambda _: manager.run())
    router.add_route("/mcp", StreamableHTTPASGIApp(manager), ["POST"], include_in_schema=False)  # type: ignore[arg-type]
    return router
