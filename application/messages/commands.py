"""The commands that open, fork or change a debate."""

from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, StringConstraints, Tag, model_validator

from moothall.application.messages.context import ContextDocument as ContextDocument
from moothall.application.messages.context import Upload
from moothall.application.messages.fields import (
    Count,
    DebateId,
    Line,
    Name,
    Text,
    Topic,
    WorkspaceName,
)
from moothall.application.messages.protocol_input import WrittenProtocol
from moothall.application.messages.requests import Command
from moothall.application.messages.run import Accepted
from moothall.domain.debate.seats import is_human
from moothall.domain.events import SignOffVerdict, Verdict
from moothall.domain.events.fields import CallSettings, Effort, Kind, QuestionType
from moothall.domain.lifecycle import Status
from moothall.domain.rules.moderation import Section
from moothall.domain.scopes import Scope
from moothall.domain.values import MAX_DOCUMENTS, MAX_OPTIONS, MAX_SEATS, MAX_TURNS, Value

Models = Annotated[
    tuple[Name, ...],
    Field(max_length=MAX_SEATS, description="Models or agents, dealt round the seats."),
]
Seats = Annotated[
    dict[Name, Name],
    Field(max_length=MAX_SEATS, description="A seat's own model or agent, or `human`."),
]
Names = Annotated[tuple[Name, ...], Field(max_length=MAX_SEATS)]
Lines = Annotated[tuple[Line, ...], Field(max_length=MAX_OPTIONS)]
Amount = Annotated[float, Field(ge=0, le=1e9)]
Currency = Annotated[str, StringConstraints(pattern="^[A-Za-z]{3}$", to_upper=True)]
Bound = Annotated[int, Field(ge=1, le=MAX_TURNS, strict=True)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Timeouts = Annotated[
    dict[Name, Seconds],
    Field(max_length=MAX_SEATS, description="Replaces the timeout for a seat named in `seats`."),
]
Arguments = Annotated[tuple[Annotated[str, Field(max_length=10_000)], ...], Field(max_length=128)]


class CallOptions(Value):
    """How models are called. A field left out keeps the value it would otherwise have."""

    timeout: float | None = Field(None, gt=0, le=86_400, description="Seconds for a seat's turn.")
    attempts: int | None = Field(None, ge=1, le=10)
    max_output_tokens: int | None = Field(None, ge=1, le=1_000_000)
    temperature: float | None = Field(None, ge=0, le=2)
    context_window: int | None = Field(
        None, ge=256, le=100_000_000, description="Prompts are fitted to this many tokens."
    )
    effort: Effort | None = Field(None, description="How hard a reasoning model should think.")

    def over(self, settings: CallSettings) -> CallSettings:
        chosen = self.model_dump(include=set(CallOptions.model_fields), exclude_none=True)
        if self.attempts:  # a number that someone chose is kept to, overload or not
            chosen["outlasts_overload"] = None
        return settings.model_copy(update=chosen)

    def raising(self, settings: CallSettings) -> CallSettings:
        """Apply only the limits that are higher: configuration never tightens an open debate."""
        limits = ("timeout", "attempts", "max_output_tokens")
        higher = {name: max(getattr(self, name) or 0, getattr(settings, name)) for name in limits}
        return settings.model_copy(update=higher)


class PromptOptions(Value):
    """What models are given beyond the protocol. A field left out keeps its value."""

    primer: Text | Literal[""] | None = Field(None, description="Opens every prompt.")
    style: Text | Literal[""] | None = Field(None, description="How speeches are to be written.")
    recent_turns: Count | None = Field(None, description="Show only so many turns; 0 shows all.")
    show_usage: bool | None = Field(None, description="Show each earlier reply's token count.")
    briefs: dict[Name, Text] | None = Field(
        None, max_length=MAX_SEATS, description="By seat, in place of the protocol's own."
    )
    arguments: dict[Name, Arguments] | None = Field(
        None, max_length=MAX_SEATS, description="By seat, for its program. Refused over HTTP."
    )


class Roles(Value):
    """Names for the seats of raci, consult, committee and round-robin; each takes only its own."""

    responsible: Name | None = None
    accountable: Name | None = None
    consulted: Names | None = None
    informed: Names | None = None
    questioner: Name | None = None
    advisor: Name | None = None
    chair: Name | None = None
    members: Names | None = None
    decision_type: Name | None = Field(None, description="go_nogo, vote or review.")


class Rates(Value):
    """A model's prices for a million tokens."""

    input: Amount
    output: Amount
    cache_read: Amount | None = Field(None, description="Left out, this or the next is `input`.")
    cache_write: Amount | None = None
    currency: Currency | None = Field(None, description="Such as USD.")


PriceList = Annotated[dict[Name, Rates], Field(max_length=256)]
ProtocolChoice = Annotated[
    Annotated[Name, Tag("name")] | Annotated[WrittenProtocol, Tag("definition")],
    Discriminator(lambda value: "name" if isinstance(value, str) else "definition"),
]


class OpenDebate(Command[Accepted]):
    """Open a debate. Seats that are dealt no model are held by people or outside agents."""

    needs, store_wide = Scope.WRITE, False

    topic: Topic
    id: DebateId | None = None
    options: Lines = ()
    context: tuple[ContextDocument, ...] = Field((), max_length=MAX_DOCUMENTS)
    files: tuple[Upload, ...] = Field((), max_length=MAX_DOCUMENTS, description="More context.")
    follows: DebateId | None = Field(None, description="The seats are shown its decision.")
    supersedes: DebateId | None = Field(
        None, description="As `follows`, and it is marked superseded once this one is decided."
    )
    tags: Lines = ()
    anchors: Lines = ()
    title: Line | None = Field(None, description="This and the next three default to the topic's.")
    goals: Lines | None = None
    constraints: Lines | None = None
    kind: Kind | None = None
    question: QuestionType | None = Field(
        None, description="Whether yes or no answers the topic. By default the seats say so."
    )
    language: Line | None = None

    protocol: ProtocolChoice = Field("fixed", description="Left out, `models` makes it `council`.")
    roles: Roles = Roles()
    rounds: Bound | None = Field(None, description="Replaces the protocol's own number of rounds.")
    quick: bool = Field(False, description="End after the blind round if that is unanimous.")
    strict_cognition: bool = False
    marks: tuple[DebateId, ...] = Field(
        (), max_length=8, description="Flags for the caller's own use. They cannot be erased."
    )
    opening: Text | None = Field(None, description="The first seat's turn, recorded at once.")

    models: Models = ()
    seats: Seats = Field(default_factory=dict)
    fallback: Name | None = Field(None, description="Takes over a seat whose model fails.")
    fallback_timeout: Seconds | None = None
    timeouts: Timeouts = Field(default_factory=dict)
    settings: CallOptions = CallOptions()
    prompting: PromptOptions | None = None

    max_turns: Bound = MAX_TURNS
    max_rounds: Bound | None = None
    max_tokens: Annotated[Count, Field(ge=1)] | None = None
    max_seconds: Annotated[Amount, Field(gt=0)] | None = None
    max_cost: Annotated[Amount, Field(gt=0)] | None = None
    max_chars: Annotated[Count, Field(ge=10)] | None = None
    prices: PriceList = Field(default_factory=dict)
    workspace: WorkspaceName | None = Field(
        None, description="By default the earlier debate's, the caller's only one, or `default`."
    )
    owners: dict[Name, Name] = Field(
        default_factory=dict,
        max_length=MAX_SEATS,
        description="By seat, the one person or key that may speak in it. No model is dealt to it.",
    )

    def debates_named(self) -> list[str]:
        return list(filter(None, [self.supersedes or self.follows]))

    @model_validator(mode="before")
    @classmethod
    def _council_for_models(cls, given: object) -> object:
        """The published default is driven by hand, and so could only refuse them."""
        if isinstance(given, dict) and given.get("models"):
            return {"protocol": "council", **given}
        return given

    @model_validator(mode="after")
    def _one_earlier_debate(self) -> Self:
        if self.follows and self.supersedes not in (None, self.follows):
            raise ValueError("can name one earlier debate, in `follows` or in `supersedes`")
        return self

    @property
    def seats_models(self) -> bool:
        named = (not is_human(holder) for holder in self.seats.values())
        return isinstance(self, Ask) or bool(self.models) or any(named)


class Ask(OpenDebate):
    """Open a debate among models, the default one if none is named, and run it."""

    protocol: ProtocolChoice = "council"


class DebateCommand(Command[Accepted]):
    needs, store_wide = Scope.WRITE, False

    id: DebateId
    expected_version: Count | None = Field(
        None, description="Refuse the command unless the debate has exactly this many events."
    )


class SeatCommand(DebateCommand):
    seat: Name
    exact_seat: bool = Field(False, description="Letter case tells seats apart.")


class SubmitTurn(SeatCommand):
    """Speak for a seat that no model holds. In a voting phase, give `vote` or a clear text."""

    content: Text | None = Field(None, description="Needed unless `vote` is given.")
    vote: Line | None = Field(
        None, description="A choice's name. It counts as given, and `content` is only its reason."
    )
    phase: Name | None = Field(None, description="Refuse unless the debate is in this phase.")
    model: Name | None = Field(None, description="Recorded as the caller's claim.")
    agent_role: Name | None = Field(None, description="The caller's own name for the speaker.")
    cognition: Name | None = Field(None, description="PATHOS, ETHOS or LOGOS: check the turn.")
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.words:
            raise ValueError("needs `content`, a `vote` or both")
        return self

    @property
    def words(self) -> str:
        return self.content or self.vote or ""


class PickSpeaker(SeatCommand):
    """Admit only this speaker for the next turn on an open floor."""


class GiveSeat(DebateCommand):
    """Let only one person or key speak and vote in a seat that no model holds."""

    seat: Name
    owner: Name | None = Field(
        None, description="A key's name, or a person's name, e-mail or id. None frees the seat."
    )


class CloseDebate(DebateCommand):
    synthesis: Text


class RecordHindsight(DebateCommand):
    """Say how a decision turned out. A later word replaces an earlier one in reports."""

    verdict: Verdict
    note: Text | None = None


class SignOff(DebateCommand):
    """Approve or reject a decision in the caller's own name. Their latest word stands."""

    verdict: SignOffVerdict
    note: Text | None = None


class PlaceHold(DebateCommand):
    """Refuse every redaction, deletion and expiry of a debate until the hold is released."""

    needs = Scope.MODERATE
    if_unknown = " If it has expired or been deleted, the hold came too late."

    reason: Text


class ReleaseHold(DebateCommand):
    needs = Scope.ADMIN

    reason: Text
    hold: Count | None = Field(None, description="Its `seq`; needed if there are several.")


class ForceClose(DebateCommand):
    needs = Scope.MODERATE

    reason: Text
    only_if: tuple[Status, ...] = Field(
        (), max_length=8, description="Refuse in any other status, as when it has just concluded."
    )


class Erasure(DebateCommand):
    needs = Scope.MODERATE

    reason: Text
    forks: bool = Field(False, strict=True, description="Erase the copies in its forks too.")


class DeleteDebate(Erasure):
    """Stop a debate, erase all its texts and take it out of every listing. Its events stay."""


class Redact(Erasure):
    """Erase one part of a debate, or all of it, with everything copied from that."""

    turn: Count | None = None
    event: Count | None = None
    section: Section | None = None
    document: Count | None = Field(None, description="One context document, from 0.")
    commitment: Name | None = Field(None, description="Any one text, as the log names it.")
    all: bool = Field(False, strict=True, description="Every text, the readable id included.")

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        parts = (self.turn, self.event, self.section, self.document, self.commitment)
        if sum(part is not None for part in parts) + self.all != 1:
            raise ValueError(
                "must name exactly one thing to erase: a turn, an event, a section, a document, "
                "a commitment or all"
            )
        return self


class Interject(DebateCommand):
    """Add context that every later speaker is shown."""

    content: Text


class RetryTurn(DebateCommand):
    """Ask a seat again for the latest turn that it failed and the debate went on without."""

    seat: Name
    model: Name | None = Field(None, description="A model or agent that takes the seat first.")


class ResumeDebate(DebateCommand):
    """Run an unfinished debate on, with the models and settings it had unless others are given."""

    models: Models = ()
    seats: Seats = Field(default_factory=dict)
    timeouts: Timeouts = Field(default_factory=dict)
    settings: CallOptions = CallOptions()
    prompting: PromptOptions | None = None


class ForkDebate(Command[Accepted]):
    """Start a new debate from another's history, up to and including one event."""

    needs, store_wide, whole_record = Scope.WRITE, False, True

    id: DebateId
    at: Count = Field(description="The `seq` of the last event to copy.")
    new_id: DebateId | None = None
    models: Models = ()
    seats: Seats = Field(default_factory=dict)


DebateChange = OpenDebate | ForkDebate | DebateCommand


DEFAULT = "default"
"""Said in place of a model's name, for the one that is used when none is named."""
