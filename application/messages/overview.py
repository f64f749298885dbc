"""Queries for the store's recent debates, and for what can be done in one."""

from pydantic import Field

from moothall.application.messages.fields import DebateId
from moothall.application.messages.requests import Query
from moothall.application.messages.views import DebateSummary
from moothall.domain.protocols.definition import Form, Grouping
from moothall.domain.values import Value


class GetOverview(Query["Overview"]):
    limit: int = Field(5, ge=1, le=100, description="For each list.")


class Shortlist(Value):
    debates: list[DebateSummary]
    total: int


class Overview(Value):
    total: int
    running: Shortlist
    waiting: Shortlist
    paused: Shortlist
    concluded: Shortlist
    yours: Shortlist = Field(description="A seat that belongs to the caller is due.")
    to_sign_off: Shortlist = Field(description="They lack an approval that the caller could add.")


class GetNextSteps(Query["NextSteps"]):
    """What can be done in a debate now, and how to lay it out."""

    id: DebateId


class GetDefaultModel(Query[str]):
    """The model that is asked when none is named."""


class NextSteps(Value):
    grouping: dict[str, Grouping] = Field(description="By the name of the phase.")
    rounds: int
    asker: str = Field(description="Who opened the debate, by their name as an actor.")
    form: Form | None = Field(description="The kind of reply that is due.")
    choices: list[str] = Field(description="The votes that this reply may hold, if any.")
    how_to_vote: str | None = Field(description="For a ballot that is not one of `choices`.")
    not_counted: str | None = Field(description="Why the turn just taken recorded no ballot.")
    can_pick: bool = Field(description="Whether a mediator may choose the next speaker.")
    retryable: list[int] = Field(description="The failures, by `seq`, that a retry would redo.")
    agents: dict[str, str] = Field(description="By seat, the present name of the agent in it.")
