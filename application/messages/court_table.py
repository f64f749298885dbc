"""Queries for agents, discussions and turns by Court Table's integer ids."""

from collections.abc import AsyncGenerator, Awaitable
from dataclasses import dataclass

from pydantic import Field

from moothall.application.messages.agents import AgentView
from moothall.application.messages.commands import RetryTurn
from moothall.application.messages.fields import Count
from moothall.application.messages.requests import Query
from moothall.domain.events.fields import Fault, PauseCause
from moothall.domain.lifecycle import Status


class NumberedAgent(AgentView):
    number: int


@dataclass(frozen=True)
class NumberedDebate:
    number: int
    stream: str
    deleted: bool
    status: Status
    pause: PauseCause | None
    rounds: int
    max_chars: int | None
    began_at: str
    updated_at: str
    agents: dict[str, int]
    """By seat, in the protocol's order, with no scribe."""
    topic: str
    language: str | None
    summary: str
    last_failure: str | None
    """A debater's, if the debate is paused."""


@dataclass(frozen=True)
class LoggedTurn:
    number: int
    agent: int
    """0 if no agent ever held the seat, as in a fork from the very start of an import."""
    agent_name: str
    """As it was when the agent took the seat."""
    seat: str
    phase: str
    words: str
    """What was said, or with a `fault` why nothing was."""
    fault: Fault | None
    retried: bool
    retold: bool
    """It was imported, so its time and latency are claims."""
    at: str
    latency_ms: int


DiscussionFeed = AsyncGenerator[LoggedTurn | NumberedDebate, None]


class ListNumberedAgents(Query[list[NumberedAgent]]):
    """The agents that were not removed, newest first."""


class GetNumberedAgent(Query[NumberedAgent]):
    number: int


class GetNumber(Query[int]):
    """The integer id of an agent or a discussion."""

    stream: str


class ListDiscussions(Query[list[NumberedDebate]]):
    """The discussions that were not deleted, by number."""

    limit: int | None = Field(None, ge=1, le=1000, description="Only so many of the highest.")
    before: Count | None = Field(None, description="Only those with a lower number.")


class GetDiscussion(Query[NumberedDebate]):
    number: int


class GetDiscussionAt(Query[NumberedDebate]):
    """A debate that has a number, as it stood after so many events or as it stands."""

    id: str
    version: int | None = None


class GetDiscussionLog(Query[tuple[NumberedDebate, list[LoggedTurn]]]):
    number: int


class WatchDiscussion(Query[DiscussionFeed]):
    """Each turn after the one with the number `after`, and the debate once it has stopped."""

    number: int
    after: int = 0


class PlanRetry(Query[RetryTurn]):
    """The command that asks an agent, as it is set up now, for its latest failed turn."""

    discussion: int
    agent: int


class AwaitRetry(Query[Awaitable[None]]):
    """Done once the seat has been asked again, or will not be. The retry outlives the wait."""

    retry: RetryTurn
    requested_at: int
    """The debate's version after the command."""
