"""`ask`, and waiting for its answer."""

import asyncio
from typing import Any, Literal

from pydantic import ConfigDict, Field

from moothall.adapters.mcp.run_progress import run_debate, wait_for_debate
from moothall.adapters.mcp.run_results import ask_result, run_result
from moothall.adapters.mcp.run_tools import WaitSeconds
from moothall.adapters.mcp.tool import Result, Session, Tool
from moothall.application.messages import commands
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.fields import parse
from moothall.domain.errors import Forbidden

_MOST_LEFT_OUT = 50
_PASSED_ON = {
    *("protocol", "options", "models", "seats", "tags", "follows", "supersedes", "quick"),
    *("max_tokens", "max_cost", "max_seconds", "workspace"),
}


class Ask(Tool):
    """Put a question to several models. Code counts their votes, and you get the decision, the
    whole answer (synthesis), any dissent and the usage."""

    model_config = ConfigDict(extra="forbid")  # a dropped argument would change the decision

    name = "ask"
    sends = commands.Ask
    reaches_out = True

    question: str = Field(description="In full: the seats see nothing else but the context.")
    protocol: str | dict[str, Any] = Field(
        "council",
        description="council decides; answer is cheapest for an open question; review checks a "
        "diff or document. Also dialectic, speed, raci, round-robin, consult, committee.",
    )
    options: list[str] | None = Field(None, description="Two or more choices to vote among.")
    context: str | list[str] | None = Field(None, description="Text that every seat reads.")
    context_files: list[str] | None = Field(
        None, description="Paths of text, PDF or Word files, folders or patterns. Not over HTTP."
    )
    models: list[str] | None = Field(None, description="PROVIDER:MODEL, dealt round the seats.")
    seats: dict[str, str] | None = Field(
        None, description='A seat\'s own model, or "human" for you to fill with add_turn.'
    )
    tags: list[str] | None = Field(None, description="Words to find the decision by.")
    thread_id: str | None = Field(None, description="A name for it; by default random.")
    question_type: Literal["yes_no", "open"] | None = Field(
        None, description="Whether yes or no answers it. Left out, the seats say."
    )
    follows: str | None = Field(None, description="A thread whose decision the seats are shown.")
    supersedes: str | None = Field(None, description="As follows; this decision replaces that.")
    quick: bool = Field(False, description="End after the blind round if it is unanimous.")
    max_tokens: int | None = Field(None, description="Budget for all calls, in and out.")
    max_cost: float | None = Field(None, description="Budget in the prices' currency, usually USD.")
    max_seconds: float | None = Field(None, description="Budget of running time.")
    workspace: str | None = Field(None, description="Needed if your key writes in several.")
    dry_run: bool = Field(False, description="Only estimate the calls, tokens and cost.")
    wait_seconds: WaitSeconds = None

    async def call(self, session: Session) -> Result:
        command, left_out = await asyncio.to_thread(self._command, session)
        if self.dry_run:
            estimate = await asyncio.to_thread(session.client.query, EstimateDebate(ask=command))
            result = estimate.model_dump(mode="json")
        else:
            result = ask_result(await run_debate(session, command, self.wait_seconds))
        if len(left_out) > _MOST_LEFT_OUT:
            left_out[_MOST_LEFT_OUT:] = [f"and {len(left_out) - _MOST_LEFT_OUT:,} more"]
        return result | ({"left_out": left_out} if left_out else {})

    def _command(self, session: Session) -> tuple[commands.Ask, list[str]]:
        from moothall.adapters.context.paths import read_context

        if self.context_files and not session.client.caller.local:
            raise Forbidden("`context_files` cannot be read over HTTP; send the text in `context`.")
        files = read_context(self.context_files or ())
        texts = [self.context] if isinstance(self.context, str) else self.context or []
        command = parse(
            commands.Ask,
            topic=self.question,
            question=self.question_type,
            id=self.thread_id,
            context=[*texts, *files.documents],
            **self.model_dump(include=_PASSED_ON),
        )
        return command, [f"{name}: {why}" for name, why in files.left_out.items()]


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
        return run_result(debate) | ask_result(debate)
