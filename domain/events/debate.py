"""Everything that can happen in a debate. Its stored form: docs/reference/format.md."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from moothall.domain.choices import (
    Choice,
    Result,
)
from moothall.domain.events.fields import (
    AbandonedCall,
    Brief,
    Call,
    CallSettings,
    Cognition,
    Dissent,
    Fault,
    Finding,
    Holder,
    Limit,
    Limits,
    Model,
    Origin,
    PauseCause,
    Price,
    Prompting,
    QuestionType,
    Record,
    Step,
    Usage,
)
from moothall.domain.events.import_fields import Consensus, Findings, Timing
from moothall.domain.lifecycle import Status, Trigger
from moothall.domain.protocols.definition import Protocol
from moothall.domain.texts import TextRef
from moothall.domain.values import Value

InjectionType = Literal["pathos", "ethos", "logos", "general"]
Verdict = Literal["right", "wrong"]
SignOffVerdict = Literal["approved", "rejected"]


class Event(Value):
    type: ClassVar[str]
    """The stored name, which never changes."""
    shape: ClassVar[int] = 1
    """Stored as `v`. A new optional field keeps it; any other change raises it."""
    trigger: ClassVar[Trigger] = Trigger.PROCEED
    has_floats: ClassVar[bool] = False

    @classmethod
    def upcast(cls, shape: int, data: dict[str, Any]) -> dict[str, Any]:
        """Turn the stored `data` of an earlier shape into that of the shape after it."""
        raise TypeError(f"{cls.type} has no upcaster for shape {shape}")

    def lifecycle_trigger(self) -> Trigger:
        return self.trigger


class DebateOpened(Event):
    type = "debate.opened"
    has_floats = True

    id: TextRef
    brief: Brief
    protocol: Protocol[TextRef]
    holders: tuple[Holder, ...]
    fallback: Model | None = None
    limits: Limits
    prices: tuple[Price, ...]
    settings: CallSettings
    strict_cognition: bool
    marks: tuple[str, ...]
    seed: str = Field(pattern="^([0-9a-f]{2})*$")
    rules: int
    """The version of the rule set that prompts, reads replies and counts for this debate."""
    workspace: str | None = None
    """None: the default one."""
    approvals: int | None = None
    """How many people, other than the asker, its workspace required to approve a decision."""


class DebateImported(Event):
    """The debate was recorded elsewhere; the rest of this command's events retell it."""

    type = "debate.imported"
    trigger = Trigger.AMEND

    source: str
    stamp: str | None = None
    outline: str
    """A digest of the source without its free text, by which a repeat is known."""
    findings: Findings
    consensus: Consensus | None = None
    began_at: str | None = None
    overridden_at: tuple[str, ...] = ()
    """When the source says each of its redactions and force closes happened."""
    notes: tuple[TextRef, ...] = ()
    timings: tuple[Timing, ...] = ()
    """One for each turn and failure that is retold, in order, if the source timed its calls."""


class DebateForked(Event):
    """Every event before this one is a copy from another debate."""

    type = "debate.forked"
    trigger = Trigger.AMEND

    origin: str
    origin_seq: int
    origin_hash: str
    imported_until: int | None = None
    """The last of the copies that an import first wrote."""


class RoleHandedOff(Event):
    """From now on only these seats may speak; with none named, anyone may."""

    type = "role.handed_off"

    step: Step
    seats: tuple[str, ...]
    by: Literal["rule", "pick", "retry"]


class Contribution(Event):
    """What a seat gave in one step, and where it came from."""

    step: Step
    seat: str
    origin: Origin
    model: str | None = None
    """A claim, unless the runner obtained the reply."""
    raw: TextRef | None = None
    reasoning: TextRef | None = None
    usage: Usage | None = None
    call: Call | None = None


class TurnRecorded(Contribution):
    type = "turn.recorded"

    index: int
    speech: TextRef
    truncated: bool = False
    cognition: Cognition | None = None
    agent_role: str | None = None
    """The submitter's own name for whoever spoke."""
    claimed_at: str | None = None
    """When an imported turn says it was spoken."""
    takes_question_as: QuestionType | None = None
    """What a proposal said of a question whose type was unsettled."""
    findings: tuple[Finding, ...] | None = None


class BallotCast(Contribution):
    type = "ballot.cast"

    choice: Choice
    opening: bool = False
    """Cast with a blind proposal. It shows who changed their mind, and is not counted."""
    unreadable: bool = False
    """The reply held no clear vote, which this protocol counts as a rejection."""
    given: bool | None = None
    """The choice came as a field, so no words were read to find it."""
    write_in: TextRef | None = None
    """An answer in the voter's own words. A new one is the debate's next option or short answer."""
    rebuttals: tuple[TextRef, ...] | None = None
    """What the voter replied to the critiques of its own proposal."""
    reasons: tuple[TextRef, ...] = ()
    conditions: tuple[TextRef, ...] = ()


class AttemptFailed(Contribution):
    type = "attempt.failed"

    fault: Fault
    message: TextRef
    final: bool
    """No further attempt follows: the seat is absent from this step."""


class RetryRequested(Event):
    type = "retry.requested"
    trigger = Trigger.AMEND

    step: Step
    seat: str


class ContextInterjected(Event):
    """Every later speaker is shown this. It is not a turn."""

    type = "context.interjected"
    trigger = Trigger.AMEND

    text: TextRef
    comment_id: str | None = None
    """This and the rest are set when the text is a comment taken from GitHub."""
    author: TextRef | None = None
    injection_type: InjectionType | None = None
    replied_to_turn: int | None = None


class RunStarted(Event):
    type = "run.started"
    trigger = Trigger.RESUME

    run: int
    recalled: tuple[str, ...] = ()
    """Absent seats that get another chance at the current step."""


class RunPaused(Event):
    type = "run.paused"
    trigger = Trigger.PAUSE

    cause: PauseCause
    absent: tuple[str, ...] = ()


class CallsAbandoned(Event):
    """Calls that were made, and may be billed, but whose replies were not waited for or kept."""

    type = "calls.abandoned"
    trigger = Trigger.ACCOUNT

    calls: tuple[AbandonedCall, ...]


class SeatReassigned(Event):
    type = "seat.reassigned"
    trigger = Trigger.AMEND
    has_floats = True

    holder: Holder
    by: Literal["caller", "fallback"]
    """A caller names the holder, or changes the agent that holds the seat."""
    price: Price | None = None
    """Of a model that is new to the debate. It is frozen from here, as the opening's are."""


class SeatGiven(Event):
    """Only the owner may speak or vote in the seat. With none, anyone who may write can."""

    type = "seat.given"
    trigger = Trigger.AMEND

    seat: str
    owner: str | None = None
    """The name that they have as an actor: a key's name, or a person's opaque id."""


class SettingsChanged(Event):
    type = "settings.changed"
    has_floats = True
    trigger = Trigger.AMEND

    settings: CallSettings
    prompting: Prompting | None = None
    """None leaves it as it was."""


class DebateConcluded(Event):
    type = "debate.concluded"

    status: Literal[Status.DECIDED, Status.STALEMATE, Status.EXHAUSTED]
    outcome: Result | None = None
    synthesis: TextRef | None = None
    record: Record | None = None
    dissent: tuple[Dissent, ...] = ()
    limit: Limit | None = None
    confirmed: tuple[int, ...] | None = None
    """The numbers of a review's findings that stand."""

    def lifecycle_trigger(self) -> Trigger:
        return {
            Status.DECIDED: Trigger.DECIDE,
            Status.STALEMATE: Trigger.DEADLOCK,
            Status.EXHAUSTED: Trigger.EXHAUST,
        }[self.status]


class DebateSuperseded(Event):
    type = "debate.superseded"
    trigger = Trigger.SUPERSEDE

    by: str
    """The stream of the follow-up that was decided in its place."""


class AnswerKeySet(Event):
    """The debate is one question of an evaluation. No seat is shown this, and the latest stands."""

    type = "answer_key.set"
    trigger = Trigger.ASSESS

    evaluation: str
    """A random UUID, since the name can be erased."""
    name: TextRef
    setup: TextRef
    """A digest of the protocol, models and settings, kept as a text so that it is salted."""
    question: int
    repeat: int
    key: TextRef | None = None
    """None: the question was taken out of the evaluation."""


class HindsightRecorded(Event):
    """How the decision turned out. The latest stands."""

    type = "hindsight.recorded"
    trigger = Trigger.ASSESS

    verdict: Verdict
    note: TextRef | None = None


class SignedOff(Event):
    """The actor's word on the decision. Each actor's latest stands."""

    type = "decision.signed_off"
    trigger = Trigger.ASSESS

    verdict: SignOffVerdict
    note: TextRef | None = None


class HoldPlaced(Event):
    """No text of the debate is erased until this hold, and every other, is released."""

    type = "hold.placed"
    trigger = Trigger.HOLD

    reason: TextRef


class HoldReleased(Event):
    type = "hold.released"
    trigger = Trigger.HOLD

    hold: int
    """The `seq` of the event that placed it."""
    reason: TextRef


class DebateExpired(Event):
    """Its workspace keeps texts no longer. The redaction of them all comes next."""

    type = "debate.expired"
    trigger = Trigger.REDACT

    erase_after: int
    """The policy's seconds."""


class TextsRedacted(Event):
    type = "texts.redacted"
    trigger = Trigger.REDACT

    erased: tuple[str, ...]
    reason: TextRef


class DebateForceClosed(Event):
    type = "debate.force_closed"
    trigger = Trigger.FORCE_CLOSE

    reason: TextRef


class DebateDeleted(Event):
    """No listing shows the debate again. The redaction of all its texts comes next."""

    type = "debate.deleted"
    trigger = Trigger.REDACT


EVENT_TYPES: dict[str, type[Event]] = {
    event.type: event
    for event in (
        DebateOpened,
        DebateImported,
        DebateForked,
        RoleHandedOff,
        TurnRecorded,
        BallotCast,
        AttemptFailed,
        RetryRequested,
        ContextInterjected,
        RunStarted,
        RunPaused,
        CallsAbandoned,
        SeatReassigned,
        SettingsChanged,
        DebateConcluded,
        DebateSuperseded,
        AnswerKeySet,
        HindsightRecorded,
        SeatGiven,
        SignedOff,
        HoldPlaced,
        HoldReleased,
        DebateExpired,
        TextsRedacted,
        DebateForceClosed,
        DebateDeleted,
    )
}
