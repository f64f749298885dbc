"""What queries and commands return. Here, and only here, commitments have become words."""

from typing import Any, Literal

from pydantic import Field

from moothall.domain.events import InjectionType, SignOffVerdict, Verdict
from moothall.domain.events.fields import (
    Actor,
    CallSettings,
    Cognition,
    Fault,
    Kind,
    Limit,
    Limits,
    Origin,
    PauseCause,
    Severity,
    Usage,
)
from moothall.domain.events.import_fields import Consensus, Findings
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.definition import Protocol
from moothall.domain.rules.sign_off import SignOffState
from moothall.domain.values import DEFAULT_WORKSPACE, Value


class Floor(Value):
    phase: str
    round: int
    seats: list[str] = Field(description="Who may speak now. Empty means anyone.")
    by_model: bool = Field(description="A model holds one of these seats.")


class FileOutcome(Value):
    """What became of a file that moothall wrote. One that has `changed` since is left alone."""

    path: str
    result: Literal["rewritten", "removed", "changed", "pending"]
    problem: str | None = None


class ForkCopy(Value):
    """A fork that had its own copy of an erased text."""

    id: str
    stream: str
    erased: bool = Field(description="Otherwise it still has: send the command with `forks`.")


class Receipt(Value):
    id: str
    stream: str = Field(description="The debate's UUID, which still finds it if its id is erased.")
    status: Status
    version: int
    head: str = Field(description="The hash of the debate's last event.")
    turn_count: int
    next: Floor | None
    limit_reached: Limit | None
    turn_index: int | None = Field(description="The turn that this command recorded, if any.")
    first_hash: str = Field(description="The hash of the first event that this command wrote.")
    voted: bool = Field(description="Whether it recorded a ballot.")
    not_counted: str | None = Field(None, description="Why a turn in a vote recorded no ballot.")
    warnings: list[str] = Field(description="Such as why a run did not start.")
    erased: list[str] = Field(description="The commitments of the texts that it erased.")
    scrub: Literal["done", "pending"] | None = Field(
        None,
        description="Whether erased text has also left the database's files and exported ones.",
    )
    files: list[FileOutcome] = Field(default_factory=list)
    forks: list[ForkCopy] = Field(default_factory=list)
    follow_ups: list[str] = Field(
        default_factory=list, description="The follow-ups whose copies were erased with it."
    )
    out_of_reach: list[str] = Field(
        default_factory=list, description="The copies that a redaction cannot erase."
    )


class Entry(Value):
    seq: int
    at: str


class Contribution(Entry):
    seat: str
    phase: str
    round: int
    model: str | None
    origin: Origin
    claimed: bool = Field(description="No call was made for it, so `model` and `usage` are claims.")
    offline: bool
    usage: Usage | None
    cost: float | None
    currency: str | None
    latency_ms: int | None
    left_out: int = Field(description="Earlier replies that did not fit the model's window.")
    shortened: int = Field(description="Texts of which it was shown only the start.")


class Turn(Contribution):
    index: int
    content: str
    erased: bool
    truncated: bool
    cognition: Cognition | None
    agent_role: str | None
    claimed_at: str | None
    hash: str


class Ballot(Contribution):
    vote: str
    opening: bool
    unreadable: bool
    rebuttals: list[str] = Field(description="Its replies to the critiques that it received.")
    reasons: list[str]
    conditions: list[str]


class Failure(Contribution):
    kind: Fault
    cause: str
    attempts: int


class Intervention(Entry):
    actor: Actor
    reason: str


class Hindsight(Entry):
    actor: Actor
    verdict: Verdict
    note: str | None


class Signature(Entry):
    actor: Actor
    verdict: SignOffVerdict
    note: str | None
    counts: bool = Field(description="False for the asker's, where others' approval is required.")


class SignOffs(Value):
    state: SignOffState
    required: int = Field(description="Approvals from people other than the asker.")
    approvals: int = Field(description="Those that count.")
    signatures: list[Signature] = Field(description="The latest of each signer.")


class AnswerKey(Value):
    """The debate's place in an evaluation."""

    evaluation: str
    name: str
    question: int
    repeat: int
    key: str | None = Field(description="Null once the question is taken out of the evaluation.")


class ErasedPart(Value):
    seq: int
    what: str = Field(description='Such as "turn 4 (cost_roi)".')


class Redaction(Intervention):
    parts: list[ErasedPart]
    erased: list[str]
    turns: list[int] = Field(description="The turns whose words it erased.")


class Interjection(Entry):
    actor: Actor
    text: str
    comment_id: str | None = Field(None, description="This and the rest: of a GitHub comment.")
    author: str | None = None
    injection_type: InjectionType | None = None
    replied_to_turn: int | None = None


class Reassignment(Entry):
    seat: str
    model: str | None
    by: Literal["caller", "fallback"]


class Money(Value):
    amount: float
    currency: str | None = Field(description="Null for a user's own price that names none.")


class Costs(Value):
    cost: float | None = Field(description="Null if a part is unknown, or currencies differ.")
    currency: str | None
    costs: list[Money] = Field(description="What is known of the cost, in each currency.")


class Spending(Costs):
    """The runner's calls. A total is null if any part of it is unknown."""

    abandoned_calls: int = Field(description="Cut off by a stop; the totals may leave these out.")
    input_tokens: int | None
    output_tokens: int | None
    calls: int
    cached_tokens: int = Field(
        description="Of `input_tokens`, those reported as read from a cache."
    )


class Dissent(Value):
    seat: str
    vote: str
    unreadable: bool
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


class PlacedAnswer(Value):
    seat: str
    place: int = Field(description="From 1. Answers that tie, or agree, share a place.")
    short: str | None
    turn: int = Field(description="The turn that holds it in full.")


class ReviewFinding(Value):
    file: str
    line: int | None
    quote: str
    severity: Severity
    problem: str
    other_wordings: list[str] = Field(description="The problems of those merged with it.")
    raised_by: list[str]
    number: int | None = Field(description="By which it was voted on, unless it was set aside.")
    confirmed_by: list[str] = Field(default_factory=list)
    rejected_by: list[str] = Field(default_factory=list)


class Decision(Value):
    outcome: str | None = Field(description="`go`, `iterate`, `stop`, `answered` or an option.")
    answer: str | None = Field(description="The short answer, or the words that a vote adopted.")
    conditions: list[str] = Field(description="What the voters asked for, most often asked first.")
    majority: bool = Field(description="False if the vote decided nothing, or there was none.")
    rejects: bool = Field(description="With no vote: the synthesis opens with a plain rejection.")
    on_motion: bool = Field(description="The vote was on a seat's words, not on the question.")
    motion: str | None
    tally: dict[str, int]
    confidence: float | None = Field(description="The share of seats that voted for the outcome.")
    absent: list[str]
    votes: dict[str, str]
    changed_votes: list[ChangedVote]
    minority_report: list[Dissent]
    method: Literal["votes", "short_answers", "schulze", "findings"] | None = Field(
        description="What code counted. `schulze` is the seats' rankings of each other's answers."
    )
    answers: list[PlacedAnswer] = Field(description="To an open question, the best first.")
    findings: list[ReviewFinding] = Field(
        description="Those that more than half the seats confirmed."
    )
    disputed_findings: list[ReviewFinding] = Field(
        description="No majority confirmed or rejected these."
    )
    rejected_findings: list[ReviewFinding]
    set_aside_findings: list[ReviewFinding] = Field(
        description="Their quotation is not in the context."
    )
    synthesis: str = Field(description="The whole answer; in a tie, each of the tied ones.")
    summary: str
    alternatives: list[str] = Field(description="What else was considered, and why it lost.")
    open_questions: list[str]
    rationale: str
    tradeoffs: list[str]
    risks: list[str]
    actions: list[str]
    executive: Executive | None
    worded_by: Literal["chair", "code"] | None
    offline: bool
    withdrawn: bool = Field(description="The debate was force-closed after this conclusion.")
    decided_at: str
    sign_off: SignOffs | None = Field(None, description="Null if none was given or required.")


class Seat(Value):
    name: str
    model: str | None
    label: str | None
    votes: bool
    owner: str | None = Field(None, description="The one person or key that may speak in it.")
    yours: bool = Field(False, description="The caller is its owner.")


class Pause(Value):
    cause: PauseCause
    absent: list[str]


class Imported(Entry):
    actor: Actor
    source: str
    findings: Findings
    consensus: Consensus | None = Field(description="The source's claim; no vote was counted.")
    began_at: str | None
    overridden_at: list[str]
    notes: list[str] = Field(description="What had to be adjusted.")


class Forked(Entry):
    actor: Actor
    origin: str = Field(description="The stream of the debate that the earlier events copy.")
    origin_seq: int
    origin_hash: str
    imported_until: int | None


class DebateSummary(Value):
    id: str
    stream: str
    status: Status
    protocol: str
    topic: str
    outcome: str | None
    on_motion: bool = Field(description="The outcome is of a seat's words, not of the question.")
    split: bool = Field(description="The outcome is `iterate` for want of any majority.")
    offline: bool = Field(description="Rules, not a language model, spoke for some seat.")
    turn_count: int
    version: int
    imported_from: str | None = Field(description="The program that first recorded it.")
    superseded_by: str | None = Field(description="The stream of the debate that replaced it.")
    opened_at: str
    updated_at: str
    workspace: str = DEFAULT_WORKSPACE
    held: bool = Field(False, description="It is under a legal hold.")
    sign_off: SignOffState | None = None


class DocumentView(Value):
    name: str | None
    text: str
    cut: bool = Field(description="Some call was shown only a part of it, to fit a window.")


class DebateView(DebateSummary):
    head: str
    rules: int = Field(description="The version of the rules that it runs under.")
    deleted: bool
    title: str
    goals: list[str]
    constraints: list[str]
    kind: Kind
    language: str | None
    tags: list[str]
    anchors: list[str]
    options: list[str]
    context: list[DocumentView]
    seats: list[Seat]
    phases: list[str]
    imported: Imported | None = None
    forked: Forked | None = None
    follows: str | None = Field(description="The stream whose decision the seats were shown.")
    supersedes: bool = Field(description="Deciding this replaces that one.")
    answer_key: AnswerKey | None = None
    hindsight: Hindsight | None = None
    by_hand: bool
    strict_cognition: bool
    marks: list[str]
    limits: Limits
    settings: CallSettings
    next: Floor | None
    limit_reached: Limit | None
    pause: Pause | None
    force_close: Intervention | None
    force_closes: list[Intervention] = Field(description="The first, and any repeats.")
    transcript: list[Turn]
    ballots: list[Ballot]
    failures: list[Failure] = Field(description="Steps that a seat was asked for and never filled.")
    standing_votes: dict[str, str] = Field(description="A committee's votes so far, by member.")
    standing_outcome: str | None = Field(description="What they would come to if it closed now.")
    awaiting: list[str] = Field(description="Its members who have yet to vote.")
    interjections: list[Interjection]
    reassignments: list[Reassignment]
    usage: Spending
    redactions: list[Redaction]
    decision: Decision | None
    holds: list[Intervention] = Field(default_factory=list, description="Those that stand.")
    expired_at: str | None = Field(None, description="When a retention policy erased its texts.")
    hidden_seats: list[str] = Field(
        default_factory=list,
        description="The seats whose blind replies are left out until the caller has given theirs.",
    )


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
    redactions: list[Redaction]


class ProtocolInfo(Value):
    name: str
    about: str
    definition: Protocol[str]


class ProtocolList(Value):
    protocols: list[ProtocolInfo]
