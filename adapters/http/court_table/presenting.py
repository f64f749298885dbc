"""From numbered agents, debates and turns to Court Table's objects."""

import math

from moothall.adapters.formats.court_table import vocabulary
from moothall.adapters.http.court_table.shapes import Agent, Discussion, DiscussionLog
from moothall.application.agents.messages import AgentView
from moothall.application.numbering.directory import NumberedDebate
from moothall.application.numbering.minutes import Minute
from moothall.domain.debate import Debate
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import MODERATOR
from moothall.domain.terms import CallSettings, Fault, PauseCause
from moothall.domain.values import MAX_TEXT_CHARS
from moothall.domain.wording import cut_at_word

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
    debate, moderator = found.debate, found.speakers.get(MODERATOR)
    created_at, updated_at = _times(debate)
    return Discussion(
        id=found.number,
        topic=found.topic,
        final_summary=found.summary,
        status=_STATUSES.get(debate.status, "completed"),
        stopped=debate.status is Status.FORCE_CLOSED,
        error=_reason(found),
        agent_ids=[speaker.number for seat, speaker in found.speakers.items() if seat != MODERATOR],
        moderator_id=moderator.number if moderator else None,
        max_rounds=debate.protocol.rounds,
        language=found.language or "",
        max_char_limit=_char_limit(debate),
        debate_id=debate.stream,
        created_at=created_at,
        updated_at=updated_at,
    )


def log_of(found: NumberedDebate, minute: Minute) -> DiscussionLog:
    failed = "timeout" if minute.fault is Fault.TIMEOUT else "error"
    return DiscussionLog(
        id=minute.number,
        discussion_id=found.number,
        agent_id=minute.speaker.number,
        agent_name=vocabulary.shown_name(minute.speaker.name),
        content=_content(minute, _char_limit(found.debate)),
        status=failed if minute.fault else "success",
        response_time=minute.latency_ms,
        is_moderator=minute.seat == MODERATOR,
        created_at=minute.at,
    )


def _content(minute: Minute, limit: int) -> str:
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


def _char_limit(debate: Debate) -> int:
    return debate.opened.limits.chars or MAX_TEXT_CHARS


def _reason(found: NumberedDebate) -> str | None:
    if (pause := found.debate.pause) is None:
        return None
    if pause.cause is PauseCause.NO_QUORUM and found.last_failure:
        return f"{_CAUSES[pause.cause]} The last failure: {found.last_failure}"
    return _CAUSES[pause.cause]


def _times(debate: Debate) -> tuple[str, str]:
    """An import's own time says nothing of when the debate took place."""
    first, last = debate.history[0].at, debate.history[-1].at
    if debate.imported is None:
        return first, last
    imported = debate.imported.event
    began = imported.began_at or first
    ended = imported.timings[-1].at if imported.timings else began
    return began, ended if last == first else last
