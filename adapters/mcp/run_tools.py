"""The tools that have models debate."""

import asyncio
from typing import Annotated, Any, Literal

from pydantic import Field

from moothall.adapters.formats.debate_hall.decision_record import decision_record
from moothall.adapters.mcp.names import new_thread_id
from moothall.adapters.mcp.run_progress import run_debate
from moothall.adapters.mcp.run_results import run_result
from moothall.adapters.mcp.tiers.planning import plan_resume, plan_run
from moothall.adapters.mcp.tiers.schema import CompressionTier, PrimerTier
from moothall.adapters.mcp.tool import Result, Session, Tool
from moothall.application.messages import commands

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
        result = run_result(await run_debate(session, plan.command, self.wait_seconds))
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
    seats: dict[str, str] | None = Field(None, description="Another agent or model for a seat.")
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        debate = await asyncio.to_thread(session.debate, self.thread_id)
        overrides = self.model_dump(exclude={"thread_id", "wait_seconds"}, exclude_unset=True)
        command = await asyncio.to_thread(plan_resume, session.client.caller, debate, **overrides)
        return run_result(await run_debate(session, command, self.wait_seconds))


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
