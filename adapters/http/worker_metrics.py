"""A worker's own small server: the probes and the metrics, guarded as a server's are."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response

from moothall.adapters.http import health
from moothall.adapters.http.errors import translate_errors
from moothall.adapters.http.metrics import Metrics
from moothall.adapters.http.security_middleware import SecurityMiddleware
from moothall.adapters.http.server import address_of, listen
from moothall.adapters.settings import Settings
from moothall.application.app import Application
from moothall.application.logging import log


class _NoPages:
    router = APIRouter()

    def owns(self, request: Request) -> bool:
        return False

    def is_open(self, request: Request) -> bool:
        return False

    def session_of(self, request: Request) -> None:
        return None

    def error(
        self, request: Request, status: int, message: str, headers: Mapping[str, str] | None
    ) -> Response:
        return Response(message, status, headers, media_type="text/plain")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The worker handles signals, and its metrics are served until it has drained."""
        yield


@asynccontextmanager
async def serving_metrics(application: Application, settings: Settings) -> AsyncIterator[None]:
    """It does nothing unless a port is set."""
    if settings.worker_metrics_port is None:
        yield
        return
    app, pages = FastAPI(openapi_url=None), _NoPages()
    app.state.application, app.state.pages = application, pages
    app.state.metrics = Metrics(application)
    app.include_router(health.router)
    hosts = (settings.host, *settings.allowed_hosts)
    app.add_middleware(
        SecurityMiddleware, application=application, hosts=hosts, pages=pages, routes=app.routes
    )
    translate_errors(app)
    config = uvicorn.Config(
        app, log_config=None, access_log=False, http="h11", ws="none", timeout_graceful_shutdown=1
    )
    server = _Server(config)
    with listen(application, settings.host, settings.worker_metrics_port) as listener:
        log.info("serving_metrics", address=address_of(listener))
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving
