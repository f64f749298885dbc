"""The tools that have models debate."""

import asyncio
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from moothall.adapters.formats.debate_hall import threads
from moothall.adapters.formats.debate_hall.decision_record import decision_record
from moothall.adapters.formats.phrases import OFFLINE_NOTICE, failure_line
from moothall.adapters.mcp.names import new_thread_id
from moothall.adapters.mcp.run_progress import is_running, run_debate, wait_for_debate
from moothall.adapters.mcp.tiers.planning import plan_resume, plan_run
from moothall.adapters.mcp.tiers.schema import CompressionTier, PrimerTier
from moothall.adapters.mcp.tool import Result, Session, Tool
from moothall.application.messages import commands
from moothall.application.messages.fields import parse
from moothall.application.messages.views import DebateView
from moothall.domain.errors import Refused
from moothall.domain.lifecycle import Status

WaitSeconds = Annotated[
    Annotated[float, Field(ge=0, allow_inf_nan=False)] | None,
    Field(description="After this long, answer with progress and leave it running: wait_debate."),
]


class RunDebate(Tool):
    """Have a tier's models debate, and wait for the synthesis. standard: Wind, Wall, Door, then
    votes. speed: no votes. raci: needs raci_config {responsible, accountable, consulted, informed}.
    context_files are absolute paths."""

    name = "run_debate"
    sends = commands.Ask
    reaches_out = True

    topic: str
    tier: str = "standard"
    thread_id: str | None = None
    compression_tier: CompressionTier | None = None
    primer_tier: PrimerTier | None = None
    context_files: list[str] | None = None
    mode: Literal["standard", "speed", "raci"] = "standard"
    raci_config: dict[str, Any] | None = None
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        arguments: Result = vars(self) | {"thread_id": new_thread_id(self.thread_id, self.topic)}
        del arguments["wait_seconds"]
        plan = await asyncio.to_thread(plan_run, session.client.caller, **arguments)
        result = _run_result(await run_debate(session, plan.command, self.wait_seconds))
        notes = {"skipped_context_files": plan.skipped, "warnings": plan.warnings}
        return result | {name: items for name, items in notes.items() if items}


class ResumeDebate(Tool):
    """Finish a paused or interrupted run. It keeps its own tier unless you name one."""

    name = "resume_debate"
    sends = commands.ResumeDebate
    reaches_out = True

    thread_id: str
    tier: str = "standard"
    compression_tier: CompressionTier | None = None
    primer_tier: PrimerTier | None = None
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        debate = await asyncio.to_thread(session.debate, self.thread_id)
        overrides = self.model_dump(exclude={"thread_id", "wait_seconds"}, exclude_unset=True)
        command = await asyncio.to_thread(plan_resume, session.client.caller, debate, **overrides)
        return _run_result(await run_debate(session, command, self.wait_seconds))


class ResolveQuestion(Tool):
    """Do a standard run_debate, and return its decision record."""

    name = "resolve_question"
    sends = commands.Ask
    reaches_out = True

    topic: str
    tier: str = "standard"
    thread_id: str | None = None
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        result = await RunDebate(**vars(self)).call(session)
        if result.get("running"):
            then = " Once it has ended, extract_decision_record gives the record."
            return result | {"advice": result["advice"] + then}
        debate = await asyncio.to_thread(session.debate, result["thread_id"])
        return decision_record(debate) | {"debate_result": result}


class Ask(Tool):
    """Put a question to models, and get a decision with counted votes and dissent. protocol:
    council, dialectic, speed, raci, round-robin, consult or committee. models (PROVIDER:MODEL) are
    dealt round the seats; seats maps a seat to its own model, or to "human" for you to fill with
    add_turn. question_type says whether the question is answered by yes or no; left out, the seats
    say."""

    model_config = ConfigDict(extra="forbid")  # a dropped argument would change the decision

    name = "ask"
    sends = commands.Ask
    reaches_out = True

    question: str
    protocol: str | dict[str, Any] = "council"
    options: list[str] | None = None
    context: str | list[str] | None = None
    models: list[str] | None = None
    seats: dict[str, str] | None = None
    tags: list[str] | None = None
    thread_id: str | None = None
    question_type: Literal["yes_no", "open"] | None = None
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        command = parse(
            commands.Ask,
            topic=self.question,
            question=self.question_type,
            id=self.thread_id,
            context=[self.context] if isinstance(self.context, str) else self.context,
            **self.model_dump(include={"protocol", "options", "models", "seats", "tags"}),
        )
        return _ask_result(await run_debate(session, command, self.wait_seconds))


class WaitDebate(Tool):
    """Wait again for a thread that answered with running: true, and get its decision as ask gives
    it, with its synthesis."""

    model_config = ConfigDict(extra="forbid")

    name = "wait_debate"
    sends = commands.ResumeDebate  # for a run whose process has died
    reaches_out = True

    thread_id: str
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        debate = await wait_for_debate(session, self.thread_id, self.wait_seconds)
        return _run_result(debate) | _ask_result(debate)


def _ask_result(debate: DebateView) -> Result:
    _unless_stopped(debate)
    shown = {"status", "protocol", "decision", "next", "limit_reached"}
    return {
        "thread_id": debate.id,
        **debate.model_dump(mode="json", include=shown),
        "failures": [failure_line(failure) for failure in debate.failures],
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


def _run_result(debate: DebateView) -> Result:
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
