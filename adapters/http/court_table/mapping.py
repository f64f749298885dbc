"""From numbered agents, debates and turns to Court Table's objects."""

import math

from moothall.adapters.formats.court_table import vocabulary
from moothall.adapters.http.court_table.schemas import Agent, Discussion, DiscussionLog
from moothall.application.court_table.discussion_summary import Outline
from moothall.application.court_table.lookups import ListedDebate
from moothall.application.court_table.turn_log import LoggedTurn
from moothall.application.messages.agents import AgentView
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


def discussion_of(found: ListedDebate) -> Discussion:
    outline, speakers = found.outline, found.outline.speakers
    moderator = speakers.get(MODERATOR)
    return Discussion(
        id=found.number,
        topic=found.topic,
        final_summary=found.summary,
        status=_STATUSES.get(outline.status, "completed"),
        stopped=outline.status is Status.FORCE_CLOSED,
        error=_reason(found),
        agent_ids=[speaker.number for seat, speaker in speakers.items() if seat != MODERATOR],
        moderator_id=moderator.number if moderator else None,
        max_rounds=outline.rounds,
        language=found.language or "",
        max_char_limit=_char_limit(outline),
        debate_id=outline.stream,
        created_at=outline.began_at,
        updated_at=outline.updated_at,
    )


def log_of(found: ListedDebate, minute: LoggedTurn) -> DiscussionLog:
    failed = "timeout" if minute.fault is Fault.TIMEOUT else "error"
    return DiscussionLog(
        id=minute.number,
        discussion_id=found.number,
        agent_id=minute.speaker.number,
        agent_name=vocabulary.shown_name(minute.speaker.name),
        content=_content(minute, _char_limit(found.outline)),
        status=failed if minute.fault else "success",
        response_time=minute.latency_ms,
        is_moderator=minute.seat == MODERATOR,
        created_at=minute.at,
    )


def _content(minute: LoggedTurn, limit: int) -> str:
    """An imported log comes back as it went in: uncut, and an error with its own prefix."""
    moderating = minute.seat == MODERATOR
    if not minute.fault:
        prefix = vocabulary.label_line(minute.phase) if moderating else ""
    elif minute.retold:
        prefix = ""
    elif minute.retried:
        prefix = vocabulary.RETRY_FAILED
    else:
        prefix = "Moderator Error: " if moderating else "Error: "
    if minute.retold or minute.fault:
        return prefix + minute.words
    return prefix + cut_at_word(minute.words, max(limit - len(prefix), 1))


def _char_limit(outline: Outline) -> int:
    return outline.limits.chars or MAX_TEXT_CHARS


def _reason(found: ListedDebate) -> str | None:
    if (cause := found.outline.pause) is None:
        return None
    if cause is PauseCause.NO_QUORUM and found.last_failure:
        return f"{_CAUSES[cause]} The last failure: {found.last_failure}"
    return _CAUSES[cause]
