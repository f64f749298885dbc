"""What the tools that run a debate answer with."""

from moothall.adapters.formats.debate_hall import threads
from moothall.adapters.formats.phrases import OFFLINE_NOTICE, cut_notice, failure_line
from moothall.adapters.mcp.run_progress import is_running
from moothall.adapters.mcp.tool import Result
from moothall.application.messages.views import DebateView
from moothall.domain.errors import Refused
from moothall.domain.lifecycle import Status


def ask_result(debate: DebateView) -> Result:
    _unless_stopped(debate)
    shown = {"status", "protocol", "decision", "next", "limit_reached", "usage"}
    cut = cut_notice(debate)
    return {
        "thread_id": debate.id,
        **debate.model_dump(mode="json", include=shown),
        "failures": [failure_line(failure) for failure in debate.failures],
        **({"context_cut": cut} if cut else {}),
        **({"superseded_by": debate.superseded_by} if debate.superseded_by else {}),
        **_marked(debate),
        **_progress(debate),
    }


def _unless_stopped(debate: DebateView) -> DebateView:
    if debate.force_close:
        raise Refused(f"The thread {debate.id} was force-closed: {debate.force_close.reason}")
    if debate.status is Status.PAUSED:
        causes = " ".join(map(failure_line, debate.failures)) or "The run was interrupted."
        raise Refused(
            f"The thread {debate.id} is paused; resume_debate goes on from here. {causes}"
        )
    return debate


def run_result(debate: DebateView) -> Result:
    _unless_stopped(debate)
    drafts = [turn.content for turn in debate.transcript if turn.phase == "synthesis"]
    if is_running(debate):  # the votes may yet reject a draft
        drafts = []
    result: Result = {
        "thread_id": debate.id,
        "topic": debate.topic,
        "status": threads.status_name(debate.status),
        "turn_count": threads.turn_count_of(debate),
        "synthesis": debate.decision.synthesis if debate.decision else next(reversed(drafts), None),
    }
    if debate.limit_reached:
        result["limit_reached"] = f"max_{debate.limit_reached}"
    if debate.failures:
        result["failures"] = [failure_line(failure) for failure in debate.failures]
    return result | _marked(debate) | _progress(debate)


def _progress(debate: DebateView) -> Result:
    if not (is_running(debate) and debate.next):
        return {}
    return {
        "running": True,
        "progress": {
            "phase": debate.next.phase,
            "waiting_for": list(debate.next.seats),
            "turns": len(debate.transcript),
        },
        "advice": "It is still running. Call wait_debate with this thread_id; do not ask again.",
    }


def _marked(debate: DebateView) -> Result:
    return {"offline": True, "notice": OFFLINE_NOTICE} if debate.offline else {}
