"""Queries for debates and protocols."""

from pydantic import Field

from moothall.application.messages.fields import DebateId, Line, Name, OnlyIn, Topic
from moothall.application.messages.requests import Query
from moothall.application.messages.views import DebateList, DebateView, Log, ProtocolList
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.question import Intake


class GetDebate(Query[DebateView]):
    id: DebateId


class GetLog(Query[Log]):
    whole_record = True

    id: DebateId


class ListProtocols(Query[ProtocolList]):
    name: Name | None = Field(None, description="Only this one.")


class ReadMessage(Query[Intake]):
    topic: Topic


class ListDebates(Query[DebateList]):
    status: Status | None = None
    limit: int = Field(50, ge=1, le=1000)
    page_token: Name | None = None
    workspace: OnlyIn = None
    tag: Line | None = Field(None, description="Only those with this tag, in any letter case.")
