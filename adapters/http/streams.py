"""The live streams of a debate and of the whole log."""

from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Path, Request
from sse_starlette import EventSourceResponse
from starlette.responses import Response

from moothall.adapters.http.routing import ERRORS, TheClient, needs
from moothall.adapters.sse import STREAMS, Frames, event_stream, frame
from moothall.application.messages.fields import parse
from moothall.application.messages.streams import Feed, WatchDebate, WatchLog

router = APIRouter(prefix="/v1", responses=ERRORS | STREAMS, default_response_class=Response)

LastEventId = Annotated[int | None, Header(description="Replaces `after` on a reconnection.")]


@router.get("/debates/{id}/events", operation_id="WatchDebate", **needs(WatchDebate))
def watch_debate(
    debate_id: Annotated[str, Path(alias="id")],
    request: Request,
    client: TheClient,
    after: int = 0,
    last_event_id: LastEventId = None,
) -> EventSourceResponse:
    """Each event under its `seq`, and then `end` once the debate is over."""
    query = parse(WatchDebate, id=debate_id, after=last_event_id or after)
    return event_stream(request, _frames(client.query(query)))


@router.get("/events", operation_id="WatchLog", **needs(WatchLog))
def watch_log(
    request: Request, client: TheClient, after: int = 0, last_event_id: LastEventId = None
) -> EventSourceResponse:
    """Every event under its position in the log, without end."""
    query = parse(WatchLog, after=last_event_id or after)
    return event_stream(request, _frames(client.query(query)))


async def _frames(feed: Feed) -> Frames:
    async with aclosing(feed):
        async for cursor, event in feed:
            yield frame(event.type, event, cursor)
    yield frame("end", {})
