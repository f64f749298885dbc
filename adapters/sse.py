"""Sending server-sent events, for as long as the watcher's key or session is good."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

from fastapi import Request
from pydantic_core import to_json
from sse_starlette import EventSourceResponse, ServerSentEvent

from moothall.application.app import Application
from moothall.domain.errors import MoothallError

STREAMS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}

Frames = AsyncGenerator[ServerSentEvent, None]


def frame(name: str, data: object, cursor: object = None) -> ServerSentEvent:
    """`data` goes as one line of JSON, and `cursor` comes back as `Last-Event-ID`."""
    identity = None if cursor is None else str(cursor)
    return ServerSentEvent(to_json(data).decode(), event=name, id=identity, sep="\n")


async def interleaved(*sources: Frames) -> Frames:
    """The frames of endless sources as they come, until one of them fails."""
    ready: asyncio.Queue[ServerSentEvent | Exception] = asyncio.Queue(1)

    async def relay(source: Frames) -> None:
        try:
            async with aclosing(source):
                async for each in source:
                    await ready.put(each)
        except Exception as error:
            await ready.put(error)

    relays = [asyncio.create_task(relay(source)) for source in sources]
    try:
        while not isinstance(item := await ready.get(), Exception):
            yield item
        raise item
    finally:
        for task in relays:
            task.cancel()


def event_stream(request: Request, frames: Frames) -> EventSourceResponse:
    """A failure midway is told in an `error` event, and the watcher can then reconnect."""
    application: Application = request.app.state.application
    credential, admitted = request.state.credential, request.state.caller

    async def guarded() -> AsyncIterator[ServerSentEvent]:
        try:
            async with aclosing(
                application.while_authenticated(credential, frames, admitted)
            ) as allowed:
                async for each in allowed:
                    yield each
        except MoothallError as error:
            yield frame("error", {"code": error.code, "message": str(error), "details": []})

    return EventSourceResponse(
        guarded(),
        headers={"Cache-Control": "no-cache"},
        ping=request.app.state.settings.keep_alive,
        sep="\n",
    )
