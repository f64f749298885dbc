"""What a listing needs from a numbered debate's events. It holds no words, so it can be kept."""

from dataclasses import dataclass

from moothall.application.court_table.turn_log import Speaker, Speakers
from moothall.application.ports.store import Snapshot
from moothall.domain.debate.state import Debate
from moothall.domain.events import AttemptFailed
from moothall.domain.events.fields import Brief, Limits, PauseCause
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import SCRIBE
from moothall.domain.search.relevance import synthesis_of
from moothall.domain.texts import TextRef


@dataclass(frozen=True)
class Outline:
    stream: str
    head: str
    deleted: bool
    status: Status
    pause: PauseCause | None
    rounds: int
    limits: Limits
    began_at: str
    updated_at: str
    speakers: dict[str, Speaker]
    """By seat, in the protocol's order, with no scribe."""
    brief: Brief
    summary: tuple[TextRef, ...]
    last_failure: TextRef | None
    """A debater's, if the debate is paused."""


def outline_of(snapshot: Snapshot, debate: Debate) -> Outline:
    seated = Speakers().at(snapshot, debate, debate.version)
    began_at, updated_at = _times(debate)
    return Outline(
        stream=debate.stream,
        head=debate.head,
        deleted=debate.deleted,
        status=debate.status,
        pause=debate.pause.cause if debate.pause else None,
        rounds=debate.protocol.rounds,
        limits=debate.opened.limits,
        began_at=began_at,
        updated_at=updated_at,
        speakers={
            seat: seated[seat] for seat in debate.holders if seat in seated and seat != SCRIBE
        },
        brief=debate.opened.brief,
        summary=synthesis_of(debate) if debate.conclusion and not debate.force_close else (),
        last_failure=_last_failure(debate) if debate.status is Status.PAUSED else None,
    )


def _times(debate: Debate) -> tuple[str, str]:
    """An import's own time says nothing of when the debate took place."""
    first, last = debate.history[0].at, debate.history[-1].at
    if debate.imported is None:
        return first, last
    imported = debate.imported.event
    began = imported.began_at or first
    ended = imported.timings[-1].at if imported.timings else began
    return began, ended if last == first else last


def _last_failure(debate: Debate) -> TextRef | None:
    failures = (e.event for e in reversed(debate.history) if isinstance(e.event, AttemptFailed))
    return next((f.message for f in failures if debate.phase_of(f.step).quorum != "none"), None)
