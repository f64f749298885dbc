"""Everything that a caller can ask to have done. Every transport builds these same models."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from moothall.application.inputs import Count, DebateId, Line, Name, Request, Text, Topic
from moothall.domain.moderation import Section
from moothall.domain.terms import Actor, CallSettings
from moothall.domain.values import MAX_DOCUMENTS, MAX_OPTIONS, MAX_SEATS, MAX_TURNS, Value

Models = Annotated[
    tuple[Name, ...],
    Field(max_length=MAX_SEATS, description="PROVIDER:MODEL or `offline`, dealt round the seats."),
]
Bound = Annotated[int, Field(ge=1, le=MAX_TURNS, strict=True)]


@dataclass(frozen=True)
class Caller:
    actor: Actor
    idempotency_key: str | None = None
    """Sending the same command with the same key again does nothing more."""

    @property
    def local(self) -> bool:
        return self.actor.via != "http"


class CallOptions(Value):
    """How models are called. A field left out keeps the value it would otherwise have."""

    timeout: float | None = Field(None, gt=0, le=86_400, description="Seconds for a seat's turn.")
    attempts: int | None = Field(None, ge=1, le=10)
    max_output_tokens: int | None = Field(None, ge=1, le=1_000_000)
    temperature: float | None = Field(None, ge=0, le=2)

    def over(self, settings: CallSettings) -> CallSettings:
        chosen = {name: getattr(self, name) for name in CallOptions.model_fields}
        return settings.model_copy(update={k: v for k, v in chosen.items() if v is not None})

    def raising(self, settings: CallSettings) -> CallSettings:
        """Apply only the limits that are higher: configuration never tightens an open debate."""
        limits = ("timeout", "attempts", "max_output_tokens")
        higher = {name: max(getattr(self, name) or 0, getattr(settings, name)) for name in limits}
        return settings.model_copy(update=higher)


class ContextDocument(Value):
    name: Line | None = None
    text: Text

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, value: object) -> object:
        return {"text": value} if isinstance(value, str) else value


class OpenDebate(Request):
    """Open a debate. Seats that are dealt no model are held by people or outside agents."""

    topic: Topic
    id: DebateId | None = None
    protocol: Name = "fixed"
    models: Models = ()
    options: tuple[Line, ...] = Field((), max_length=MAX_OPTIONS)
    context: tuple[ContextDocument, ...] = Field((), max_length=MAX_DOCUMENTS)
    tags: tuple[Line, ...] = Field((), max_length=MAX_OPTIONS)
    anchors: tuple[Line, ...] = Field((), max_length=MAX_OPTIONS)
    max_turns: Bound = MAX_TURNS
    max_rounds: Bound | None = None
    settings: CallOptions = CallOptions()


class Ask(OpenDebate):
    """Open a debate among models, the default one if none is named, and run it."""

    protocol: Name = "council"


class DebateCommand(Request):
    id: DebateId
    expected_version: Count | None = Field(
        None, description="Refuse the command unless the debate has exactly this many events."
    )


class SubmitTurn(DebateCommand):
    """Speak for a seat that no model holds. In a voting phase the text is the seat's ballot."""

    seat: Name
    content: Text
    model: Name | None = Field(None, description="Recorded as the caller's claim.")
    input_tokens: Count | None = None
    output_tokens: Count | None = None


class PickSpeaker(DebateCommand):
    seat: Name


class CloseDebate(DebateCommand):
    synthesis: Text


class ForceClose(DebateCommand):
    reason: Text


class Redact(DebateCommand):
    """Erase a turn's texts, an event's, or a section of the debate, with all copied from them."""

    reason: Text
    turn: Count | None = None
    event: Count | None = None
    section: Section | None = None

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if [self.turn, self.event, self.section].count(None) != 2:
            raise ValueError("must name exactly one thing to erase: a turn, an event or a section")
        return self


class ResumeDebate(DebateCommand):
    """Run an unfinished debate on, with the models and settings it had unless others are given."""

    models: Models = ()
    settings: CallOptions = CallOptions()


Command = OpenDebate | DebateCommand
