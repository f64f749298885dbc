"""The documents in read-model rows. They point at texts by commitment and never copy them.

A new field with a default needs nothing more. Any other change raises its projection's version.
"""

from typing import Literal, Self

from pydantic import ValidationError

from moothall.domain import events
from moothall.domain.choices import Choice, Result
from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events.fields import (
    Actor,
    Brief,
    CallSettings,
    Cognition,
    Dissent,
    Fault,
    Limit,
    Limits,
    Origin,
    Record,
    Usage,
)
from moothall.domain.events.import_fields import Consensus, Findings
from moothall.domain.lifecycle import Status
from moothall.domain.texts import TextRef
from moothall.domain.values import Value, is_from_newer_version
from moothall.domain.voting.tally import Change


class Document(Value):
    def dump(self) -> str:
        return self.model_dump_json()

    @classmethod
    def read(cls, doc: str) -> Self:
        try:
            return cls.model_validate_json(doc)
        except ValidationError as error:
            if is_from_newer_version(error):
                raise NewerVersion("a read model here") from None
            raise damaged_read_model() from None

    @classmethod
    def same(cls, stored: str, fresh: str) -> bool:
        """Compares what they mean, since an earlier release wrote no field that was added later."""
        try:
            return stored == fresh or cls.model_validate_json(stored) == cls.read(fresh)
        except ValidationError:
            return False


def damaged_read_model() -> Damaged:
    return Damaged("A read model is damaged; run `moothall rebuild`.")


class Entry(Document):
    seq: int
    at: str


class ContributionEntry(Entry):
    seat: str
    phase: str
    position: int
    round: int
    model: str | None
    origin: Origin
    offline: bool
    usage: Usage | None
    cost: float | None
    latency_ms: int | None
    left_out: int
    shortened: int


class TurnEntry(ContributionEntry):
    index: int
    content: TextRef
    truncated: bool
    claimed_at: str | None
    hash: str
    cognition: Cognition | None
    agent_role: str | None


class BallotEntry(ContributionEntry):
    vote: Choice
    opening: bool
    unreadable: bool
    reasons: tuple[TextRef, ...]
    conditions: tuple[TextRef, ...]


class FailureEntry(ContributionEntry):
    kind: Fault
    cause: TextRef


class ReassignmentEntry(Entry):
    seat: str
    model: str | None
    by: Literal["caller", "fallback"]


class ActionEntry(Entry):
    actor: Actor


class ForceCloseEntry(ActionEntry):
    reason: TextRef


class RedactionEntry(ActionEntry):
    erased: tuple[str, ...]
    reason: TextRef


class InterjectionEntry(ActionEntry):
    text: TextRef
    comment_id: str | None
    author: TextRef | None
    injection_type: events.InjectionType | None
    replied_to_turn: int | None


class ForkEntry(ActionEntry):
    origin: str
    origin_seq: int
    origin_hash: str
    imported_until: int | None


class ImportEntry(ActionEntry):
    source: str
    findings: Findings
    consensus: Consensus | None
    began_at: str | None
    overridden_at: tuple[str, ...]
    notes: tuple[TextRef, ...]


ENTRIES: dict[str, type[Entry]] = {
    events.TurnRecorded.type: TurnEntry,
    events.BallotCast.type: BallotEntry,
    events.AttemptFailed.type: FailureEntry,
    events.SeatReassigned.type: ReassignmentEntry,
    events.DebateForceClosed.type: ForceCloseEntry,
    events.TextsRedacted.type: RedactionEntry,
    events.ContextInterjected.type: InterjectionEntry,
    events.DebateForked.type: ForkEntry,
}
"""The events that have a row in the transcript, and the document of each."""


class Floor(Value):
    phase: str
    round: int
    seats: tuple[str, ...]
    by_model: bool


class Seat(Value):
    name: str
    model: str | None
    label: str | None
    votes: bool


class State(Document):
    status: Status
    version: int
    head: str
    turn_count: int
    next: Floor | None
    limit_reached: Limit | None
    protocol: str
    rules: int = 1
    brief: Brief
    marks: tuple[str, ...]
    strict_cognition: bool
    standing_outcome: Result | None
    phases: tuple[str, ...]
    by_hand: bool
    on_options: bool
    outcome: Result | None
    offline: bool
    updated_at: str
    seats: tuple[Seat, ...]
    limits: Limits
    settings: CallSettings
    pause: events.RunPaused | None
    imported: ImportEntry | None = None
    force_close: ForceCloseEntry | None


class Count(Value):
    motion: TextRef | None
    counts: tuple[tuple[Choice, int], ...]
    confidence: float | None
    absent: tuple[str, ...]
    votes: tuple[tuple[str, Choice], ...]
    changes: tuple[Change, ...]
    unreadable: tuple[str, ...]
    dissenters: tuple[str, ...] = ()


class Decision(Document):
    status: Status
    outcome: Result | None
    synthesis: TextRef | None
    record: Record | None
    dissent: tuple[Dissent, ...]
    limit: Limit | None
    decided_at: str
    vote: Count | None


class AgentState(Document):
    name: str
    model: str
    timeout: float | None
    url: str | None
    """A commitment."""
    has_token: bool
    version: int
    created_at: str
    updated_at: str
