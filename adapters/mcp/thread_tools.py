"""The tools by which agents take the turns themselves."""

import asyncio
import hashlib

from moothall.adapters.exports.tracked_files import save_decision
from moothall.adapters.formats.debate_hall import threads
from moothall.adapters.formats.octave.transcript import to_transcript
from moothall.adapters.mcp.names import new_thread_id, optional_name, role_name, turn_text
from moothall.adapters.mcp.thread_state import thread_state, transcript
from moothall.adapters.mcp.tool import BlockingTool, Result, Session, Tool
from moothall.application.messages import commands, queries
from moothall.application.messages.fields import parse
from moothall.application.messages.views import DebateView, Receipt
from moothall.domain.errors import InvalidInput, MoothallError, Refused

_FORMATS = ("json", "octave", "both")


class InitDebate(BlockingTool):
    """Open a debate whose turns you submit. thread_id: YYYY-MM-DD-subject. mode: fixed (Wind,
    Wall, Door in turn), mediated (anyone), speed or raci."""

    name = "init_debate"
    sends = commands.OpenDebate

    thread_id: str
    topic: str
    mode: str = "fixed"
    max_turns: int = 12
    max_rounds: int = 4
    strict_cognition: bool = False
    octave_mode: bool = True

    def run(self, session: Session) -> Result:
        if self.mode not in threads.MODES:
            raise InvalidInput(f"`mode` is one of {', '.join(threads.MODES)}.")
        turns, rounds = (3, 1) if self.mode == "speed" else (self.max_turns, self.max_rounds)
        limits = {"max_turns": turns, "max_rounds": rounds}
        session.execute(
            commands.OpenDebate,
            id=new_thread_id(self.thread_id, self.topic),
            topic=self.topic,
            protocol=threads.protocol_for(self.mode),
            strict_cognition=self.strict_cognition,
            marks=[] if self.octave_mode else [threads.OCTAVE_OFF],
            **limits,
        )
        return vars(self) | limits | {"status": "active", "octave_preamble": True, "turn_count": 0}


class AddTurn(Tool):
    """Record a role's turn. cognition (PATHOS for Wind, ETHOS for Wall, LOGOS for Door) turns on
    checks of its form. vote (support, conditional, oppose or an option) counts as given."""

    name = "add_turn"
    sends = commands.SubmitTurn

    thread_id: str
    role: str
    content: str
    vote: str | None = None
    agent_role: str | None = None
    model: str | None = None
    cognition: str | None = None
    token_input: int | None = None
    token_output: int | None = None
    token_total: int | None = None

    async def call(self, session: Session) -> Result:
        command = parse(
            commands.SubmitTurn,
            id=self.thread_id,
            seat=self.role,
            exact_seat=True,
            content=turn_text(self.content, "content"),
            vote=(self.vote or "").strip() or None,
            agent_role=optional_name(self.agent_role, "agent_role"),
            model=optional_name(self.model, "model"),
            cognition=(self.cognition or "").strip() or None,
            input_tokens=self.token_input,
            output_tokens=self.token_output,
            total_tokens=self.token_total,
        )
        # A caller who leaves after the commit must not keep the next models from being asked.
        receipt, _ = await asyncio.shield(session.client.execute(command))
        result: Result = {
            "thread_id": self.thread_id,
            "turn_count": receipt.turn_count,
            "role": self.role,
            "status": threads.status_name(receipt.status),
            "turn_hash": receipt.first_hash,
        }
        notes = {"cognition_warnings": receipt.warnings, "not_counted": receipt.not_counted}
        return result | {name: note for name, note in notes.items() if note}


class GetDebate(BlockingTool):
    """Read a thread's state and who speaks next. context_turns keeps only the newest turns of the
    transcript."""

    name = "get_debate"
    sends = queries.GetDebate
    effect = "reads"

    thread_id: str
    include_transcript: bool = False
    include_metadata: bool = False
    context_turns: int | None = None

    def run(self, session: Session) -> Result:
        debate = session.debate(self.thread_id)
        state = thread_state(debate)
        if self.include_transcript:
            newest = self.context_turns
            state["transcript"] = transcript(debate, metadata=self.include_metadata, newest=newest)
        return state


class CloseDebate(BlockingTool):
    """Conclude with a synthesis. output_format: octave, json or both. export_decision also writes
    a decision file."""

    name = "close_debate"
    sends = commands.CloseDebate
    wrapped = True

    thread_id: str
    synthesis: str
    output_format: str | None = None
    seal: bool = False
    export_decision: bool = False

    def run(self, session: Session) -> Result | str:
        if self.output_format not in (None, *_FORMATS):
            raise InvalidInput(f"`output_format` is one of {', '.join(_FORMATS)}.")
        if self.export_decision:
            session.client.caller.require_local("`export_decision` writes a local file")
        receipt = session.execute(commands.CloseDebate, id=self.thread_id, synthesis=self.synthesis)
        debate, status = session.debate(self.thread_id), threads.status_name(receipt.status)
        result: Result = {
            "thread_id": self.thread_id,
            "status": status,
            "synthesis": self.synthesis,
        }
        if receipt.warnings:
            result["validation_warnings"] = receipt.warnings
        if self.export_decision:
            try:
                result["export_path"] = str(save_decision(session.client, debate.stream))
            except MoothallError as error:  # the thread is closed, so the call must not fail
                result["export_error"] = str(error)
        format_ = self.output_format or ("json" if threads.OCTAVE_OFF in debate.marks else "octave")
        if format_ == "json":
            return result
        octave = to_transcript(debate, seal=self.seal)
        as_text = format_ == "octave" and "export_error" not in result
        return octave if as_text else {"json": result, "octave": octave}


class PickNextSpeaker(BlockingTool):
    """In a mediated thread, admit only this role for the next turn."""

    name = "pick_next_speaker"
    sends = commands.PickSpeaker

    thread_id: str
    role: str

    def run(self, session: Session) -> Result:
        if threads.mode_of(session.debate(self.thread_id)) != "mediated":
            raise Refused("Only a mediated thread takes a pick.")
        seat = role_name(self.role)
        session.execute(commands.PickSpeaker, id=self.thread_id, seat=seat, exact_seat=True)
        return {"thread_id": self.thread_id, "next_role": self.role, "mode": "mediated"}


class ForceCloseDebate(BlockingTool):
    """Stop a thread for good, and any run in it."""

    name = "force_close_debate"
    sends = commands.ForceClose
    effect = "destroys"

    thread_id: str
    reason: str

    def run(self, session: Session) -> Result:
        receipt = session.execute(commands.ForceClose, id=self.thread_id, reason=self.reason)
        audit = _audited(session.debate(self.thread_id), receipt)
        return vars(self) | {"status": "force_closed"} | audit


class TombstoneTurn(BlockingTool):
    """Erase a turn's text, and its thread's copies of it, for good. turn_index counts from 0.
    Forks that hold it are named; forks=true erases it there too."""

    name = "tombstone_turn"
    sends = commands.Redact
    effect = "destroys"

    thread_id: str
    turn_index: int
    reason: str
    forks: bool = False

    def run(self, session: Session) -> Result:
        turns = session.debate(self.thread_id).transcript
        receipt = session.execute(
            commands.Redact,
            id=self.thread_id,
            turn=self.turn_index,
            reason=self.reason,
            forks=self.forks,
        )
        # Given once and never stored: a kept digest would let a short secret be guessed.
        words = [
            turn.content for turn in turns if turn.index == self.turn_index and not turn.erased
        ]
        digest = hashlib.sha256(words[0].encode()).hexdigest() if words else None
        audit = _audited(session.debate(self.thread_id), receipt)
        erasure = {"scrub": receipt.scrub, "out_of_reach": receipt.out_of_reach}
        found = receipt.model_dump(include={"forks", "warnings"})
        erasure |= {name: value for name, value in found.items() if value}
        echoed = self.model_dump(exclude={"forks"})
        return echoed | audit | {"original_content_hash": digest} | erasure


def _audited(debate: DebateView, receipt: Receipt) -> Result:
    """This event's place in the thread's audit log, and any exported file that is out of line."""
    overrides = (*debate.redactions, *debate.force_closes)
    result: Result = {"audit_event_index": sum(entry.seq < receipt.version for entry in overrides)}
    if failed := [f"{f.path} ({f.problem})" for f in receipt.files if f.result == "pending"]:
        result["export_error"] = f"The record changed, but not its copy in {', '.join(failed)}."
    return result
