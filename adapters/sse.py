"""Sending server-sent events, for as long as the watcher's key is good."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

from fastapi import Request
from pydantic_core import to_json
from sse_starlette import EventSourceResponse, ServerSentEvent

from moothall.application.services import Services
from moothall.domain.api_keys import KEYS_STREAM
from moothall.domain.errors import MoothallError

STREAMS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}

Frames = AsyncGenerator[ServerSentEvent, None]


def frame(name: str, data: object, cursor: object = None) -> ServerSentEvent:
    """`data` goes as one line of JSON, and `cursor` comes back as `Last-Event-ID`."""
    identity = None if cursor is None else str(cursor)
    return ServerSentEvent(to_json(data).decode(), event=name, id=identity, sep="\n")


def event_stream(request: Request, frames: Frames) -> EventSourceResponse:
    """A failure midway is told in an `error` event, and the watcher can then reconnect."""
    hall: Services = request.app.state.hall

    async def guarded() -> AsyncIterator[ServerSentEvent]:
        try:
            with hall.poller.watching(KEYS_STREAM) as keys_changed:
                async with aclosing(frames):
                    async for each in frames:
                        if keys_changed.is_set():
                            keys_changed.clear()
                            await asyncio.to_thread(hall.api_keys.admit, request.state.key)
                        yield each
        except MoothallError as error:
            yield frame("error", {"code": error.code, "message": str(error), "details": []})

    return EventSourceResponse(
        guarded(),
        headers={"Cache-Control": "no-cache"},
        ping=request.app.state.settings.keep_alive,
        sep="\n",
    )
