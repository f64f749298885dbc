"""Reading one of debate-hall's state files, and recomputing its hashes."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from moothall.adapters.files import as_text, unreadable
from moothall.adapters.formats.debate_hall.threads import USUAL_ROUNDS, USUAL_TURNS
from moothall.application.messages.fields import Count, explain
from moothall.domain.errors import InvalidInput
from moothall.domain.events.import_fields import Findings

MAX_MEGABYTES = 32


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class FileTurn(_Part):
    role: str
    content: str
    timestamp: datetime
    previous_hash: str | None = None
    hash: str = ""
    agent_role: str | None = None
    model: str | None = None
    cognition: str | None = None
    token_input: int | None = None
    token_output: int | None = None
    token_total: int | None = None


class AuditEntry(_Part):
    action: Literal["force_close", "tombstone"]
    reason: str
    timestamp: datetime
    turn_index: int | None = None
    original_content_hash: str | None = None


class Participant(_Part):
    role: str
    joined_at: datetime


class Committee(_Part):
    decision_type: str
    members: list[str]


class Vote(_Part):
    consensus_reached: bool
    wind_approved: bool | None = None
    wall_approved: bool | None = None
    refinement_count: Count = 0
    max_refinements_reached: bool = False


class Manifest(_Part):
    responsible: str
    accountable: str
    consulted: tuple[str, ...] = ()
    informed: tuple[str, ...] = ()


class Binding(_Part):
    repo: str
    target_id: str
    target_type: str
    comment_ids: tuple[str, ...] = ()
    discussion_number: Count | None = None


class Injection(_Part):
    comment_id: str
    content: str
    processed_at: datetime
    injection_type: str = "general"
    author: str | None = None
    replied_to_turn: int | None = None


class StateFile(_Part):
    """Keys not named here are never read: a committee's `responses` may hold erased words."""

    thread_id: str
    topic: str
    mode: Literal["fixed", "mediated", "speed", "raci"]
    status: Literal["active", "paused", "synthesis", "stalemate", "exhaustion", "force_closed"] = (
        "active"
    )
    session_type: Literal["debate", "consultation", "committee"] = "debate"
    max_turns: int = USUAL_TURNS
    max_rounds: int = USUAL_ROUNDS
    strict_cognition: bool = False
    octave_mode: bool = True
    expected_next_role: str | None = None
    synthesis: str | None = None
    turns: tuple[FileTurn, ...] = ()
    audit_log: tuple[AuditEntry, ...] = ()
    participants: list[Participant] | None = None
    committee_metadata: Committee | None = None
    consensus_metadata: Vote | None = None
    turn_manifest: Manifest | None = None
    github_binding: Binding | None = None
    injected_context: tuple[Injection, ...] = ()
    path_contracts: tuple[Any, ...] = ()

    def tombstones(self) -> dict[int, list[AuditEntry]]:
        """By turn. Only an audit entry makes one, since anyone can type the marker."""
        found: dict[int, list[AuditEntry]] = {}
        for entry in self.audit_log:
            index = entry.turn_index
            if entry.action == "tombstone" and index is not None and 0 <= index < len(self.turns):
                found.setdefault(index, []).append(entry)
        return found


def read_state(path: Path) -> StateFile:
    try:
        if not path.is_file():
            raise InvalidInput("It is not a file.")
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise InvalidInput(f"It is over the limit of {MAX_MEGABYTES} MB.")
        document = json.loads(as_text(path.read_bytes()))
    except (OSError, UnicodeError) as error:
        raise unreadable("it", error) from None
    except json.JSONDecodeError as error:
        raise InvalidInput(f"It is not JSON: see line {error.lineno}.") from None
    except (RecursionError, ValueError):
        raise InvalidInput("It is nested too deeply, or holds too long a number.") from None
    if not isinstance(document, dict):
        raise InvalidInput("It is not a state file, which holds one JSON object.")
    try:
        return StateFile.model_validate(document)
    except ValidationError as error:
        raise InvalidInput(f"It is not a state file: {explain(error.errors())}") from None


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def check_hashes(state: StateFile) -> Findings:
    """Check the hashes without keeping them: unsalted, they would let erased words be guessed."""
    tombstones, previous = state.tombstones(), ""
    altered: list[int] = []
    unlinked: list[int] = []
    unchecked: list[int] = []
    for index, turn in enumerate(state.turns):
        link = turn.previous_hash or ""
        found = content_hash("|".join([turn.role, turn.content, turn.timestamp.isoformat(), link]))
        if link != previous:
            unlinked.append(index)
        if index in tombstones:
            marked = turn.content == f"[REDACTED: {tombstones[index][-1].reason}]"
            (unchecked if marked else altered).append(index)
        elif found != turn.hash:
            (altered if turn.hash else unchecked).append(index)
        previous = turn.hash or found
    matched = len(state.turns) - len(altered) - len(unchecked)
    return Findings(matched=matched, altered=altered, unlinked=unlinked, unchecked=unchecked)
