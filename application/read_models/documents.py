"""The documents in read-model rows. They point at texts by commitment and never copy them.

A new optional field that repeats an event's needs nothing more. Any other change, a new value of
an enum included, raises its projection's version.
"""

from typing import Literal, Self

from pydantic import ValidationError

from moothall.domain import events
from moothall.domain.choices import Answer, Choice, Result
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
    Severity,
    Usage,
)
from moothall.domain.events.import_fields import Consensus, Findings
from moothall.domain.lifecycle import Status
from moothall.domain.rules.sign_off import SignOffState
from moothall.domain.texts import TextRef
from moothall.domain.values import Value
from moothall.domain.voting.review_tally import Standing
from moothall.domain.voting.tally import Change


class Document(Value):
    def dump(self) -> str:
        """As in an event, None is left out, so an earlier release meets only fields in use."""
        return self.model_dump_json(exclude_none=True)

    @classmethod
    def read(cls, doc: str) -> Self:
        try:
            return cls.model_validate_json(doc)
        except ValidationError as error:
            if all(each["type"] == "extra_forbidden" for each in error.errors()):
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
    model: str | None = None
    origin: Origin
    claimed: bool = False
    offline: bool
    usage: Usage | None = None
    cost: float | None = None
    currency: str | None = None
    latency_ms: int | None = None
    left_out: int
    shortened: int
    cut_documents: tuple[int, ...] | None = None


class TurnEntry(ContributionEntry):
    index: int
    content: TextRef
    truncated: bool
    claimed_at: str | None = None
    hash: str
    cognition: Cognition | None = None
    agent_role: str | None = None


class BallotEntry(ContributionEntry):
    vote: Choice
    opening: bool
    unreadable: bool
    rebuttals: tuple[TextRef, ...] | None = None
    reasons: tuple[TextRef, ...]
    conditions: tuple[TextRef, ...]


class FailureEntry(ContributionEntry):
    kind: Fault
    cause: TextRef


class ReassignmentEntry(Entry):
    seat: str
    model: str | None = None
    by: Literal["caller", "fallback"]


class Spent(Value):
    usage: Usage | None = None
    cost: float | None = None
    currency: str | None = None


class AbandonedEntry(Entry):
    calls: tuple[Spent, ...]


class ActionEntry(Entry):
    actor: Actor


class ForceCloseEntry(ActionEntry):
    reason: TextRef


class RedactionEntry(ActionEntry):
    erased: tuple[str, ...]
    parts: tuple[tuple[int, str], ...] = ()
    reason: TextRef


class HindsightEntry(ActionEntry):
    verdict: events.Verdict
    note: TextRef | None = None


class HoldEntry(ActionEntry):
    reason: TextRef


class SignatureEntry(ActionEntry):
    verdict: events.SignOffVerdict
    note: TextRef | None = None
    counts: bool = True


class SignOffs(Value):
    state: SignOffState
    required: int
    approvals: int
    signatures: tuple[SignatureEntry, ...]


class InterjectionEntry(ActionEntry):
    text: TextRef
    comment_id: str | None = None
    author: TextRef | None = None
    injection_type: events.InjectionType | None = None
    replied_to_turn: int | None = None


class ForkEntry(ActionEntry):
    origin: str
    origin_seq: int
    origin_hash: str
    imported_until: int | None = None


class ImportEntry(ActionEntry):
    source: str
    findings: Findings
    consensus: Consensus | None = None
    began_at: str | None = None
    overridden_at: tuple[str, ...]
    notes: tuple[TextRef, ...]


ENTRIES: dict[str, type[Entry]] = {
    events.TurnRecorded.type: TurnEntry,
    events.BallotCast.type: BallotEntry,
    events.AttemptFailed.type: FailureEntry,
    events.CallsAbandoned.type: AbandonedEntry,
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
    model: str | None = None
    label: str | None = None
    votes: bool
    owner: str | None = None


class State(Document):
    status: Status
    version: int
    head: str
    turn_count: int
    next: Floor | None = None
    limit_reached: Limit | None = None
    protocol: str
    rules: int = 1
    brief: Brief
    marks: tuple[str, ...]
    strict_cognition: bool
    standing_outcome: Result | None = None
    phases: tuple[str, ...]
    by_hand: bool
    on_options: bool
    write_ins: tuple[TextRef, ...] | None = None
    short_answers: tuple[TextRef, ...] | None = None
    superseded_by: str | None = None
    answer_key: events.AnswerKeySet | None = None
    hindsight: HindsightEntry | None = None
    on_motion: bool = False
    split: bool = False
    outcome: Result | None = None
    offline: bool
    updated_at: str
    seats: tuple[Seat, ...]
    limits: Limits
    settings: CallSettings
    pause: events.RunPaused | None = None
    imported: ImportEntry | None = None
    force_close: ForceCloseEntry | None = None
    sign_off: SignOffs | None = None
    holds: tuple[HoldEntry, ...] | None = None
    expired_at: str | None = None

    @property
    def options(self) -> tuple[TextRef, ...]:
        return self.write_ins or self.brief.options

    @property
    def on_ballot(self) -> tuple[TextRef, ...]:
        """The options that ballots name by their index."""
        return self.options if self.on_options or self.write_ins else ()


class PlacedAnswer(Value):
    seat: str
    place: int
    short: Answer | None = None
    turn: int
    whole: TextRef | None = None
    """Only of those in first place."""


class Finding(Value):
    standing: Standing | Literal["set aside"]
    file: TextRef
    line: int | None = None
    quote: TextRef
    severity: Severity
    problem: TextRef
    other_wordings: tuple[TextRef, ...] = ()
    raised_by: tuple[str, ...]
    number: int | None = None
    confirmed_by: tuple[str, ...] = ()
    rejected_by: tuple[str, ...] = ()


class Count(Value):
    motion: TextRef | None = None
    counts: tuple[tuple[Choice, int], ...]
    confidence: float | None = None
    absent: tuple[str, ...]
    votes: tuple[tuple[str, Choice], ...]
    changes: tuple[Change, ...]
    unreadable: tuple[str, ...]
    dissenters: tuple[str, ...] | None = None
    """None in a version 1 row, which a damaged debate keeps."""
    conditions: tuple[TextRef, ...] = ()
    yes_or_no: bool = False
    """The ballots answered the question itself, and it was of that type."""
    method: Literal["short_answers", "schulze", "findings"] | None = None
    answers: tuple[PlacedAnswer, ...] | None = None
    findings: tuple[Finding, ...] | None = None


class Decision(Document):
    status: Status
    outcome: Result | None = None
    synthesis: TextRef | None = None
    record: Record | None = None
    dissent: tuple[Dissent, ...]
    limit: Limit | None = None
    decided_at: str
    vote: Count | None = None


class AgentState(Document):
    name: str
    model: str
    timeout: float | None = None
    url: str | None = None
    """A commitment."""
    has_token: bool
    version: int
    created_at: str
    updated_at: str
    workspace: str | None = None
