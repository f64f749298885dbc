"""The FastAPI application, and serving it on loopback."""

import os
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from moothall.adapters.http import (
    agent_service,
    audit_service,
    debate_service,
    history_service,
    report_service,
)
from moothall.adapters.http.errors import translate_errors
from moothall.adapters.http.guard import Guard
from moothall.application.hall import Hall
from moothall.domain.errors import Unavailable

_HOST = "127.0.0.1"


def create_app(hall: Hall) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await hall.runner.aclose()

    # The built-in documentation pages would load their scripts from a CDN.
    app = FastAPI(
        title="Moothall",
        version=version("moothall"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.hall = hall
    app.include_router(debate_service.router)
    app.include_router(history_service.router)
    app.include_router(agent_service.router)
    app.include_router(report_service.router)
    app.include_router(audit_service.router)
    app.add_middleware(Guard)
    translate_errors(app)
    return app


class _Server(uvicorn.Server):
    def __init__(self, hall: Hall) -> None:
        super().__init__(uvicorn.Config(create_app(hall), log_level="warning", proxy_headers=False))
        self._hall = hall

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for open requests, and an Ask would wait for its whole run.
        self._hall.runner.interrupt()
        await super().shutdown(sockets)


def serve_on_loopback(hall: Hall, port: int) -> None:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server, address = _Server(hall), f"http://{_HOST}:{listener.getsockname()[1]}"
    print(f"Serving on {address}; the schema is at {address}/openapi.json", file=sys.stderr)
    # Uvicorn drains, then raises the signal again: that is a clean stop, whichever it was.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt):
        server.run([listener])
