"""Queries for a debate's earlier states, events and prompts."""

from datetime import time
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from moothall.application.messages.fields import Count, DebateId
from moothall.application.messages.requests import Query
from moothall.application.messages.views import DebateView, LoggedEvent, Redaction
from moothall.application.timestamps import moment
from moothall.domain.events.fields import Shown
from moothall.domain.values import Value


def _point(value: object) -> int | str:
    if str(value).isdecimal():
        return int(str(value))
    try:
        return moment(value, time.max)
    except ValueError:
        raise ValueError("must be an event's number, a date or an ISO 8601 time") from None


class GetDebateAt(Query[DebateView]):
    whole_record = True

    id: DebateId
    at: Annotated[int | str, BeforeValidator(_point)] = Field(
        description="An event's `seq`, or a time; a bare date means its end, in UTC."
    )


class GetEvents(Query["EventPage"]):
    whole_record = True

    id: DebateId
    around: Count | None = Field(None, description="An event's `seq`; by default the last.")
    limit: int = Field(25, ge=1, le=1000)


class EventPage(Value):
    events: list[LoggedEvent] = Field(description="The page that holds the event asked for.")
    version: int
    redactions: list[Redaction] = Field(description="All the debate's, on this page or not.")


class GetPrompt(Query["PromptView"]):
    whole_record = True

    id: DebateId
    index: Count | None = Field(None, description="A turn's.")
    event: Count | None = Field(None, description="Or the `seq` of a ballot or any other reply.")

    @model_validator(mode="after")
    def _one_reply(self) -> Self:
        if (self.index is None) == (self.event is None):
            raise ValueError("must give either `index` or `event`")
        return self


class PromptView(Value):
    index: int | None = Field(description="Null unless the reply is a turn.")
    seq: int
    seat: str
    model: str | None
    system: str
    user: str
    reply_schema: dict[str, Any] | None
    shown: Shown
    events: list[int] = Field(description="The `seq` of each reply and interjection in it.")
    exact: bool = Field(description="False if some text in it has been erased since.")
    proved: bool = Field(description="It matches the commitment that was recorded with the reply.")
