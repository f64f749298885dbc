"""Listening, and stopping cleanly."""

import ipaddress
import math
import signal
import socket
import sys
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

import uvicorn
from fastapi import FastAPI
from sse_starlette.sse import AppStatus

from moothall.adapters.settings import Settings
from moothall.application.app import Application
from moothall.domain.errors import Refused, Unavailable


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, application: Application, settings: Settings) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws="none",
            # Uvicorn has HTTP/2 only with zttp, whose authors call it experimental.
            http="zttp" if settings.http2 else "h11",
            http2=settings.http2,
            timeout_graceful_shutdown=math.ceil(settings.drain_seconds) + 1,
        )
        super().__init__(config)
        # The drain ends our own streams, and an MCP call's must first send its result.
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
        self._drain = partial(application.drain, settings.drain_seconds)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for open requests, and an Ask would wait for its whole run.
        self._drain()
        await super().shutdown(sockets)


def serve(app: FastAPI, application: Application, settings: Settings) -> None:
    if settings.http2 and not find_spec("zttp"):
        raise Refused("HTTP/2 needs another parser: pip install 'moothall[grpc]'.")
    listener = listen(application, settings.host, settings.port)
    address = address_of(listener)
    print(f"Serving on {address}; the schema is at {address}/openapi.json", file=sys.stderr)
    # Uvicorn drains, then raises the signal again: that is a clean stop, whichever it was.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt):
        _Server(app, application, settings).run([listener])


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(application: Application, host: str, port: int) -> socket.socket:
    try:
        # IPv4 first, since `localhost` names both and most clients try that.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not (ipaddress.ip_address(address[0]).is_loopback or application.requires_key()):
            raise Refused(
                f"Others can reach {host}, so make a key first: "
                "moothall api-keys create NAME --scope admin"
            )
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "that is not a host's name"
        raise Unavailable(
            f"Cannot listen on {host}, port {port}: {cause.partition(' (')[0]}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
