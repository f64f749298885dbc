"""What queries and commands return. Here, and only here, commitments have become words."""

from typing import Any, Literal

from pydantic import Field

from moothall.domain.lifecycle import Status
from moothall.domain.terms import (
    Actor,
    CallSettings,
    Fault,
    Limit,
    Limits,
    Origin,
    PauseCause,
    Usage,
)
from moothall.domain.values import Value


class Floor(Value):
    phase: str
    round: int
    seats: list[str] = Field(description="Who may speak now. Empty means anyone.")


class Receipt(Value):
    id: str
    status: Status
    version: int
    head: str = Field(description="The hash of the debate's last event.")
    turn_count: int
    next: Floor | None
    limit_reached: Limit | None
    turn_index: int | None = Field(description="The turn that this command recorded, if any.")
    erased: list[str] = Field(description="The commitments of the texts that it erased.")
    scrub: Literal["done", "pending"] | None = Field(
        None, description="Whether erased text has also left the database's files."
    )


class Entry(Value):
    seq: int
    at: str


class Contribution(Entry):
    seat: str
    phase: str
    round: int
    model: str | None
    origin: Origin = Field(description="Unless this is `runner`, `model` and `usage` are claims.")
    offline: bool
    usage: Usage | None
    latency_ms: int | None


class Turn(Contribution):
    index: int
    content: str
    erased: bool
    truncated: bool
    hash: str


class Ballot(Contribution):
    vote: str
    opening: bool
    unreadable: bool
    reasons: list[str]
    conditions: list[str]


class Failure(Contribution):
    kind: Fault
    cause: str
    attempts: int


class Intervention(Entry):
    actor: Actor
    reason: str


class Redaction(Intervention):
    erased: list[str]


class Dissent(Value):
    seat: str
    vote: str
    reasons: list[str]
    conditions: list[str]


class ChangedVote(Value):
    seat: str
    opening: str
    final: str


class Executive(Value):
    decision: str | None
    why: list[str]
    top_risks: list[str]
    top_actions: list[str]
    stop_go_criteria: str


class Decision(Value):
    outcome: str | None = Field(description="`go`, `iterate`, `stop` or the chosen option.")
    motion: str | None
    tally: dict[str, int]
    confidence: float | None = Field(description="The share of seats that voted for the outcome.")
    absent: list[str]
    votes: dict[str, str]
    changed_votes: list[ChangedVote]
    minority_report: list[Dissent]
    synthesis: str
    summary: str
    rationale: str
    tradeoffs: list[str]
    risks: list[str]
    actions: list[str]
    executive: Executive | None
    worded_by: Literal["chair", "code"] | None
    offline: bool
    withdrawn: bool = Field(description="The debate was force-closed after this conclusion.")
    decided_at: str


class Seat(Value):
    name: str
    model: str | None
    label: str | None


class Pause(Value):
    cause: PauseCause
    absent: list[str]


class DebateSummary(Value):
    id: str
    stream: str
    status: Status
    protocol: str
    topic: str
    outcome: str | None
    offline: bool = Field(description="Rules, not a language model, spoke for some seat.")
    turn_count: int
    version: int
    opened_at: str
    updated_at: str


class ContextDocument(Value):
    name: str | None
    text: str


class DebateView(DebateSummary):
    head: str
    options: list[str]
    context: list[ContextDocument]
    seats: list[Seat]
    limits: Limits
    settings: CallSettings
    next: Floor | None
    limit_reached: Limit | None
    pause: Pause | None
    force_close: Intervention | None
    transcript: list[Turn]
    ballots: list[Ballot]
    failures: list[Failure] = Field(description="Steps that a seat was asked for and never filled.")
    redactions: list[Redaction]
    decision: Decision | None


class DebateList(Value):
    debates: list[DebateSummary]
    next_page_token: str | None


class LoggedEvent(Entry):
    type: str
    actor: Actor
    prev: str | None
    hash: str
    data: dict[str, Any]


class Log(Value):
    id: str
    stream: str
    events: list[LoggedEvent]
    texts: dict[str, str | None] = Field(description="The words of each commitment, unless erased.")
