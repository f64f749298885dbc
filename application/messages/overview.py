"""Queries for the store's recent debates, and for what can be done in one."""

from pydantic import Field

from moothall.application.messages.fields import DebateId
from moothall.application.messages.requests import Query
from moothall.application.messages.views import DebateSummary, ReviewFinding
from moothall.domain.lifecycle import Status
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


class DueReply(Value):
    form: Form
    task: str | None = Field(description="The phase's, as a model would be given it.")
    briefs: dict[str, str] = Field(description="By seat.")
    motion: str | None = Field(description="What the ballot is on, unless that is the question.")
    choices: list[str] = Field(description="The votes that the reply may hold, if any.")
    own_answer: bool = Field(description="The vote may be a few words of the voter's own.")
    to_rank: list[str] = Field(description="The seats whose answers are ranked.")
    to_judge: list[ReviewFinding]


class NextSteps(Value):
    grouping: dict[str, Grouping] = Field(description="By the name of the phase.")
    rounds: int
    asker: str = Field(description="Who opened the debate, by their name as an actor.")
    due: DueReply | None = Field(description="What is asked of a person who has the floor.")
    concluded_as: Status | None = Field(description="It stays if the decision is withdrawn.")
    not_counted: str | None = Field(description="Why the turn just taken recorded no ballot.")
    can_pick: bool = Field(description="Whether a mediator may choose the next speaker.")
    retryable: list[int] = Field(description="The failures, by `seq`, that a retry would redo.")
    agents: dict[str, str] = Field(description="By seat, the present name of the agent in it.")
    agents_gone: list[str] = Field(description="The seats whose agent has been deleted.")
