"""The types that describe a debate recorded by another program, ready for import."""

from typing import Literal

from moothall.domain.events import InjectionType
from moothall.domain.events.fields import Fault, Limits, Step, Usage
from moothall.domain.events.import_fields import Consensus, Findings
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.definition import Protocol
from moothall.domain.values import Value


class PastTurn(Value):
    seat: str
    words: str | None
    """None if the source erased them; one of the overrides then names this turn."""
    at: str
    model: str | None = None
    agent_role: str | None = None
    cognition: str | None = None
    usage: Usage | None = None
    step: Step | None = None
    """By default, wherever the protocol has got to."""
    latency_ms: int | None = None
    """Given for all of a debate's turns, or for none."""
    fault: Fault | None = None
    """The call failed, and `words` say why."""


class PastInterjection(Value):
    words: str
    after: int
    """How many turns came before it."""
    comment_id: str | None = None
    author: str | None = None
    injection_type: InjectionType = "general"
    replied_to_turn: int | None = None


class PastOverride(Value):
    reason: str
    at: str
    turn: int | None = None
    """The turn that it erased. None: it was a force close."""


class PastEnding(Value):
    status: Literal[Status.DECIDED, Status.STALEMATE, Status.EXHAUSTED]
    synthesis: str | int | None = None
    """An integer is the index of the turn that it was copied from."""


class PastBinding(Value):
    """Where on GitHub the source was posting the turns."""

    repo: str
    target_id: str
    target_type: str
    comment_ids: tuple[str, ...]
    """One for each posted turn, in order."""
    discussion_number: int | None = None


class Past(Value):
    source: str
    """The program that kept the record."""
    id: str
    topic: str
    language: str | None = None
    protocol: Protocol[str]
    limits: Limits
    strict_cognition: bool = False
    marks: tuple[str, ...] = ()
    began_at: str | None = None
    turns: tuple[PastTurn, ...] = ()
    interjections: tuple[PastInterjection, ...] = ()
    pick: str | None = None
    paused: bool = False
    ending: PastEnding | None = None
    overrides: tuple[PastOverride, ...] = ()
    findings: Findings = Findings()
    consensus: Consensus | None = None
    binding: PastBinding | None = None
    notes: tuple[str, ...] = ()
    """A sentence for each thing that was adjusted or has no place here."""
