"""The server streams of `moothall.v1.DebateService`, and the message that they send."""

from typing import Any

from pydantic import Field

from moothall.application.messages.streams import Fed, WatchDebate, WatchLog
from moothall.domain.events.fields import Actor
from moothall.domain.values import Value

STREAMS: dict[str, type[WatchDebate | WatchLog]] = {
    f"/moothall.v1.DebateService/{query.__name__}": query for query in (WatchDebate, WatchLog)
}


class WatchedEvent(Value):
    """One event of the log, with its words."""

    cursor: int = Field(description="What to send as `after` in order to go on from here.")
    stream: str
    seq: int
    at: str
    type: str
    actor: Actor
    prev: str | None
    hash: str
    event: dict[str, Any] = Field(json_schema_extra={"x-proto": "moothall.events.v1.Event"})
    texts: dict[str, str] = Field(description="The words of each commitment that is not erased.")


def event_field(event_type: str) -> str:
    """The field of `Event` that holds an event of this type."""
    return event_type.replace(".", "_")


def watched(fed: Fed) -> WatchedEvent:
    fields = dict(fed.event)
    data, texts = fields.pop("data"), fields.pop("texts")
    return WatchedEvent(
        **fields,
        cursor=fed.cursor,
        event={event_field(fed.event.type): data},
        texts={commitment: words for commitment, words in texts.items() if words is not None},
    )
