"""The tools that have models debate."""

import asyncio
from typing import Any, Literal

from moothall.adapters.formats.debate_hall import threads
from moothall.adapters.formats.debate_hall.decision_record import decision_record
from moothall.adapters.formats.phrases import OFFLINE_NOTICE, failure_line
from moothall.adapters.mcp.names import new_thread_id
from moothall.adapters.mcp.run_progress import run_debate
from moothall.adapters.mcp.tiers.planning import plan_resume, plan_run
from moothall.adapters.mcp.tiers.schema import CompressionTier, PrimerTier
from moothall.adapters.mcp.tool import Result, Session, Tool
from moothall.application.messages import commands
from moothall.application.messages.fields import parse
from moothall.application.messages.views import DebateView
from moothall.domain.errors import Refused
from moothall.domain.lifecycle import Status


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

    async def call(self, session: Session) -> Result:
        arguments: Result = vars(self) | {"thread_id": new_thread_id(self.thread_id, self.topic)}
        plan = await asyncio.to_thread(plan_run, session.client.caller, **arguments)
        result = _run_result(await run_debate(session, plan.command))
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

    async def call(self, session: Session) -> Result:
        debate = await asyncio.to_thread(session.debate, self.thread_id)
        overrides = self.model_dump(exclude={"thread_id"}, exclude_unset=True)
        command = await asyncio.to_thread(plan_resume, session.client.caller, debate, **overrides)
        return _run_result(await run_debate(session, command))


class ResolveQuestion(Tool):
    """Do a standard run_debate, and return its decision record."""

    name = "resolve_question"
    sends = commands.Ask
    reaches_out = True

    topic: str
    tier: str = "standard"
    thread_id: str | None = None

    async def call(self, session: Session) -> Result:
        result = await RunDebate(**vars(self)).call(session)
        debate = await asyncio.to_thread(session.debate, result["thread_id"])
        return decision_record(debate) | {"debate_result": result}


class Ask(Tool):
    """Put a question to models, and get a decision with counted votes and dissent. protocol:
    council, dialectic, speed, raci, round-robin, consult or committee. models (PROVIDER:MODEL) are
    dealt round the seats; seats maps a seat to its own model, or to "human" for you to fill with
    add_turn."""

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

    async def call(self, session: Session) -> Result:
        command = parse(
            commands.Ask,
            topic=self.question,
            id=self.thread_id,
            context=[self.context] if isinstance(self.context, str) else self.context,
            **self.model_dump(include={"protocol", "options", "models", "seats", "tags"}),
        )
        debate = _unless_stopped(await run_debate(session, command))
        shown = {"status", "protocol", "decision", "next", "limit_reached"}
        return {
            "thread_id": debate.id,
            **debate.model_dump(mode="json", include=shown),
            "failures": [failure_line(failure) for failure in debate.failures],
            **_marked(debate),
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
    return result | _marked(debate)


def _marked(debate: DebateView) -> Result:
    return {"offline": True, "notice": OFFLINE_NOTICE} if debate.offline else {}
