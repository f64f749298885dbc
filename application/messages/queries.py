"""Queries for debates and protocols."""

from pydantic import Field

from moothall.application.messages.fields import DebateId, Name, Query, Topic
from moothall.domain.lifecycle import Status


class GetDebate(Query):
    id: DebateId


class GetLog(Query):
    id: DebateId


class ListProtocols(Query):
    name: Name | None = Field(None, description="Only this one.")


class ReadMessage(Query):
    topic: Topic


class ListDebates(Query):
    status: Status | None = None
    limit: int = Field(50, ge=1, le=1000)
    page_token: Name | None = None
