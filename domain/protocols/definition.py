"""What a protocol is made of.

`Words` is `str` in a protocol as written, and `TextRef` once a debate has frozen it.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Generic, Literal, TypeVar

from moothall.domain.texts import TextRef
from moothall.domain.values import Value

Words = TypeVar("Words", str, TextRef)


Grouping = Literal["none", "round", "phase", "phase_and_round"]
"""What a transcript gathers a phase's turns under."""


class Form(StrEnum):
    """The kind of reply that a phase asks for."""

    SPEECH = "speech"
    PROPOSAL = "proposal"
    CRITIQUE = "critique"
    MOTION = "motion"
    SYNTHESIS = "synthesis"
    BALLOT = "ballot"
    POSITION = "position"
    """A turn that is also the speaker's ballot, if it holds a clear vote."""
    RECORD = "record"
    ANSWER = "answer"
    """A whole answer to an open question, and a short one if there is one."""
    RANKING = "ranking"
    RUN_OFF = "run_off"
    FINDINGS = "findings"
    VERDICTS = "verdicts"
    """A vote on each of a review's findings."""

    @property
    def is_ballot(self) -> bool:
        """Whether the reply is a ballot alone, and no turn."""
        return self in (Form.BALLOT, Form.RUN_OFF, Form.RANKING, Form.VERDICTS)


class Seat(Value, Generic[Words]):
    name: str
    brief: Words | None = None
    votes: bool = False
    """Its positions, or its synthesis, are counted. The seats of a ballot phase need not say so."""


class Phase(Value, Generic[Words]):
    """The named seats are asked at once, and none sees another's reply to the same phase."""

    name: str
    seats: tuple[str, ...] = ()
    """With none named, the floor is open: anyone may speak, unless a mediator picks."""
    form: Form = Form.SPEECH
    task: Words | None = None
    stage: Literal["opening", "round", "closing"] = "round"
    sees: tuple[str, ...] | None = None
    """The phases whose replies are shown; None shows everything so far."""
    quorum: Literal["all", "majority", "any", "none"] = "all"
    """Who must answer. `any`: someone, in one of the round's phases that say so."""


class Protocol(Value, Generic[Words]):
    name: str
    seats: tuple[Seat[Words], ...]
    phases: tuple[Phase[Words], ...]
    rounds: int = 1
    """How often the `round` phases may run."""
    by_hand: bool = False
    """No model is called, and rounds repeat until someone closes the debate."""
    verdict: Literal["majority", "unanimous", "answer", "review", "none"] = "none"
    anonymous: bool = False
    """Voters read each other under neutral labels."""
    write_ins: bool | None = None
    """With no options set, a position's first line may name an answer of the voter's own."""
    quick: bool | None = None
    """It ends after the blind proposals if their votes are all alike."""
    charter: Words | None = None
    """Instructions that every seat is given."""

    @property
    def voters(self) -> tuple[str, ...]:
        counted = (Form.BALLOT, Form.ANSWER, Form.FINDINGS)
        voting = {seat for phase in self.phases if phase.form in counted for seat in phase.seats}
        return tuple(seat.name for seat in self.seats if seat.votes or seat.name in voting)

    def has(self, *forms: Form) -> bool:
        return any(phase.form in forms for phase in self.phases)

    @property
    def has_a_decider(self) -> bool:
        """Whether the verdict is one seat's synthesis, which is then also its ballot."""
        deciders = {seat.name for seat in self.seats if seat.votes}
        return any(p.form is Form.SYNTHESIS and deciders == set(p.seats) for p in self.phases)

    @property
    def can_answer(self) -> bool:
        """False if its ballots can only ever be on the question itself."""
        drafts = self.has(Form.MOTION, Form.SYNTHESIS, Form.ANSWER)
        return self.verdict == "none" or drafts or bool(self.write_ins)

    def grouping(self, phase: Phase[Words]) -> Grouping:
        """How a transcript groups this phase's turns, avoiding a heading for every single turn."""
        if phase.stage != "round":
            return "phase"
        if not self.by_hand:
            in_turn = any(each.quorum == "any" for each in self.phases)
            return "round" if in_turn else "phase_and_round"
        if phase.seats:
            return "round"
        return "phase" if len(self.phases) > 1 else "none"

    def seat_named(self, name: str) -> Seat[Words] | None:
        """Letter case does not tell seats apart."""
        return next((seat for seat in self.seats if seat.name.casefold() == name.casefold()), None)


def freeze(protocol: Protocol[str], keep: Callable[[str], TextRef]) -> Protocol[TextRef]:
    """The same protocol with each template replaced by its commitment."""

    def kept(template: str | None) -> TextRef | None:
        return keep(template) if template else None

    return Protocol[TextRef].model_validate(
        {
            **vars(protocol),
            "charter": kept(protocol.charter),
            "seats": [{**vars(seat), "brief": kept(seat.brief)} for seat in protocol.seats],
            "phases": [{**vars(phase), "task": kept(phase.task)} for phase in protocol.phases],
        }
    )
