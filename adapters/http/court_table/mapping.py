"""Mapping numbered agents, debates and turns to Court Table's objects."""

import math

from moothall.adapters.formats.court_table import vocabulary
from moothall.adapters.http.court_table.schemas import Agent, Discussion, DiscussionLog
from moothall.application.messages.agents import AgentView
from moothall.application.messages.court_table import LoggedTurn, NumberedDebate
from moothall.domain.events.fields import CallSettings, Fault, PauseCause
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import MODERATOR
from moothall.domain.texts import cut_at_word
from moothall.domain.values import MAX_TEXT_CHARS

_STATUSES = {Status.ACTIVE: "running", Status.PAUSED: "failed"}
_CAUSES = {
    PauseCause.NO_QUORUM: "No debater answered.",
    PauseCause.INTERRUPTED: "The run was interrupted.",
    PauseCause.ERROR: "The run broke off before its end.",
}


def agent_of(number: int, agent: AgentView) -> Agent:
    provider_type, model_name = vocabulary.provider_of(agent.model)
    return Agent(
        id=number,
        name=vocabulary.shown_name(agent.name),
        provider_type=provider_type,
        provider_url=agent.url or "",
        has_token=agent.has_token,
        model_name=model_name,
        timeout_seconds=math.ceil(agent.timeout or CallSettings().timeout),
        created_at=agent.created_at,
        updated_at=agent.updated_at,
    )


def discussion_of(found: NumberedDebate) -> Discussion:
    return Discussion(
        id=found.number,
        topic=found.topic,
        final_summary=found.summary,
        status=_STATUSES.get(found.status, "completed"),
        stopped=found.status is Status.FORCE_CLOSED,
        error=_reason(found),
        agent_ids=[agent for seat, agent in found.agents.items() if seat != MODERATOR],
        moderator_id=found.agents.get(MODERATOR),
        max_rounds=found.rounds,
        language=found.language or "",
        max_char_limit=_char_limit(found),
        debate_id=found.stream,
        created_at=found.began_at,
        updated_at=found.updated_at,
    )


def log_of(found: NumberedDebate, turn: LoggedTurn) -> DiscussionLog:
    failed = "timeout" if turn.fault is Fault.TIMEOUT else "error"
    return DiscussionLog(
        id=turn.number,
        discussion_id=found.number,
        agent_id=turn.agent,
        agent_name=vocabulary.shown_name(turn.agent_name),
        content=_content(turn, _char_limit(found)),
        status=failed if turn.fault else "success",
        response_time=turn.latency_ms,
        is_moderator=turn.seat == MODERATOR,
        created_at=turn.at,
    )


def _content(turn: LoggedTurn, limit: int) -> str:
    """A turn's text for Court Table. Imported text is returned uncut, with its own prefix."""
    moderating = turn.seat == MODERATOR
    if not turn.fault:
        prefix = vocabulary.label_line(turn.phase) if moderating else ""
    elif turn.retold:
        prefix = ""
    elif turn.retried:
        prefix = vocabulary.RETRY_FAILED
    else:
        prefix = "Moderator Error: " if moderating else "Error: "
    if turn.retold or turn.fault:
        return prefix + turn.words
    return prefix + cut_at_word(turn.words, max(limit - len(prefix), 1))


def _char_limit(found: NumberedDebate) -> int:
    return found.max_chars or MAX_TEXT_CHARS


def _reason(found: NumberedDebate) -> str | None:
    if (cause := found.pause) is None:
        return None
    if cause is PauseCause.NO_QUORUM and found.last_failure:
        return f"{_CAUSES[cause]} The last failure: {found.last_failure}"
    return _CAUSES[cause]
