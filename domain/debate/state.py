"""The debate aggregate: a fold over its events. The fold applies and never validates."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Any

from moothall.domain import events
from moothall.domain.debate.budgets import charge_for
from moothall.domain.errors import Damaged, InvalidInput
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import CallSettings, Fault, Model, Price, Step
from moothall.domain.events.github import GITHUB_EVENT_TYPES
from moothall.domain.lifecycle import Status, leads_to
from moothall.domain.protocols.definition import Form, Phase, Protocol
from moothall.domain.texts import TextRef
from moothall.domain.values import DEFAULT_WORKSPACE, OFFLINE


@dataclass(frozen=True, slots=True)
class Floor:
    """The seats last given the floor, and which of them have answered or failed."""

    step: Step
    seats: tuple[str, ...]
    answered: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    warned: frozenset[str] = frozenset()
    """Seats whose reply was unusable once, and who get one more request."""


@dataclass(slots=True)
class Debate:
    """Treat as read-only: `fold` and `Draft` change only their own copies."""

    opened: events.DebateOpened
    history: list[Envelope[events.Event]]
    holders: dict[str, Model | None]
    settings: CallSettings
    offline: bool
    """The offline provider holds, or once held, a seat."""
    prices: tuple[Price, ...]
    status: Status = Status.ACTIVE
    floor: Floor | None = None
    suspended: Floor | None = None
    """The floor to go on from, while a failed turn is being retried."""
    retries: tuple[tuple[Step, str], ...] = ()
    run: int = 0
    tokens: int = 0
    cost: float = 0
    interjections: tuple[Envelope[events.ContextInterjected], ...] = ()
    turns: list[Envelope[events.TurnRecorded]] = field(default_factory=list)
    ballots: list[Envelope[events.BallotCast]] = field(default_factory=list)
    erased: frozenset[str] = frozenset()
    imported: Envelope[events.DebateImported] | None = None
    forked: Envelope[events.DebateForked] | None = None
    pause: events.RunPaused | None = None
    conclusion: Envelope[events.DebateConcluded] | None = None
    force_close: Envelope[events.DebateForceClosed] | None = None
    superseded_by: str | None = None
    answer_key: events.AnswerKeySet | None = None
    hindsight: Envelope[events.HindsightRecorded] | None = None
    deleted: bool = False
    owners: dict[str, str] = field(default_factory=dict)
    """By seat, the one actor who may speak in it."""
    sign_offs: tuple[Envelope[events.SignedOff], ...] = ()
    """The latest of each actor."""
    holds: tuple[Envelope[events.HoldPlaced], ...] = ()
    """Those that have not been released."""
    expired_at: str | None = None

    @classmethod
    def begin(cls, first: Envelope[events.Event]) -> "Debate":
        opened = first.event
        if not isinstance(opened, events.DebateOpened):
            raise Damaged("The debate's first event is not its opening; run `moothall verify`.")
        holders = {holder.seat: holder.model for holder in opened.holders}
        if not _can_be_run(opened.protocol, holders):
            raise Damaged("The debate's protocol lacks a phase or a seat that it needs.")
        offline = any(model and model.name == OFFLINE for model in holders.values())
        return cls(opened, [first], holders, opened.settings, offline, opened.prices)

    @property
    def stream(self) -> str:
        return self.history[0].stream

    @property
    def version(self) -> int:
        return self.history[-1].seq

    @property
    def head(self) -> str:
        return self.history[-1].hash

    @property
    def protocol(self) -> Protocol[TextRef]:
        return self.opened.protocol

    @property
    def workspace(self) -> str:
        return self.opened.workspace or DEFAULT_WORKSPACE

    @property
    def asker(self) -> str:
        return self.history[0].actor.name

    def phase_of(self, step: Step) -> Phase[TextRef]:
        if not 0 <= step.position < len(self.protocol.phases):
            raise Damaged("An event names a phase that the protocol does not have.")
        return self.protocol.phases[step.position]

    def last_turn(self, *forms: Form) -> events.TurnRecorded | None:
        """The last turn of these forms in protocol order; retried turns arrive out of order."""
        turns = (turn.event for turn in reversed(self.turns))
        wanted = (turn for turn in turns if self.phase_of(turn.step).form in forms)
        return max(wanted, key=lambda turn: (turn.step.round, turn.step.position), default=None)

    def copy(self) -> "Debate":
        twin = Debate(*_FIELDS(self))  # `replace` takes five times as long
        twin.history, twin.turns, twin.ballots = self.history[:], self.turns[:], self.ballots[:]
        return twin

    def apply(self, envelope: Envelope[Any]) -> None:
        """An event that the lifecycle forbids leaves the status alone, for replay to report."""
        event = envelope.event
        if event.type not in _APPLIERS:
            raise Damaged("The debate holds an event that is no debate's; run `moothall verify`.")
        self.history.append(envelope)
        self.status = leads_to(self.status, event.lifecycle_trigger()) or self.status
        _APPLIERS[event.type](self, event, envelope)

    def _imported(self, _: object, envelope: Envelope[events.DebateImported]) -> None:
        self.imported = envelope

    def _forked(self, _: object, envelope: Envelope[events.DebateForked]) -> None:
        self.forked = self.forked or envelope

    def _handed_off(self, event: events.RoleHandedOff, _: object) -> None:
        self.suspended = (self.suspended or self.floor) if event.by == "retry" else None
        self.retries = self.retries[1:] if event.by == "retry" else self.retries
        self.floor = Floor(event.step, event.seats)

    def _retry_requested(self, event: events.RetryRequested, _: object) -> None:
        self.retries += ((event.step, event.seat),)

    def _interjected(self, _: object, envelope: Envelope[events.ContextInterjected]) -> None:
        self.interjections += (envelope,)

    def _spend(self, event: events.Contribution) -> None:
        if event.call:
            tokens, cost = charge_for(event, self.prices)
            self.tokens, self.cost = self.tokens + tokens, self.cost + cost

    def _turn_recorded(
        self, event: events.TurnRecorded, envelope: Envelope[events.TurnRecorded]
    ) -> None:
        self.turns.append(envelope)
        self._answered(event)

    def _ballot_cast(self, event: events.BallotCast, envelope: Envelope[events.BallotCast]) -> None:
        self.ballots.append(envelope)
        self._answered(event)

    def _answered(self, event: events.Contribution) -> None:
        self._spend(event)
        if (floor := self.floor) and event.seat in floor.seats:
            answered = floor.answered | {event.seat}
            self.floor = Floor(floor.step, floor.seats, answered, floor.absent, floor.warned)

    def _attempt_failed(self, event: events.AttemptFailed, _: object) -> None:
        self._spend(event)
        if self.floor and event.final:
            self.floor = replace(self.floor, absent=self.floor.absent | {event.seat})
        elif self.floor and event.fault in (Fault.UNREADABLE, Fault.EMPTY):
            self.floor = replace(self.floor, warned=self.floor.warned | {event.seat})

    def _run_started(self, event: events.RunStarted, _: object) -> None:
        self.run, self.pause = event.run, None
        if self.floor:
            self.floor = replace(
                self.floor,
                absent=self.floor.absent.difference(event.recalled),
                warned=self.floor.warned.difference(event.recalled),
            )

    def _run_paused(self, event: events.RunPaused, _: object) -> None:
        self.pause = event

    def _seat_reassigned(self, event: events.SeatReassigned, _: object) -> None:
        seat, model = event.holder.seat, event.holder.model
        self.holders = {**self.holders, seat: model}
        if model:
            self._owned(seat, None)
        if event.price:
            self.prices = (*self.prices, event.price)
        self.offline |= model is not None and model.name == OFFLINE
        if self.floor:
            self.floor = replace(self.floor, warned=self.floor.warned - {seat})

    def _settings_changed(self, event: events.SettingsChanged, _: object) -> None:
        self.settings = event.settings

    def _concluded(self, _: object, envelope: Envelope[events.DebateConcluded]) -> None:
        self.conclusion = envelope

    def _redacted(self, event: events.TextsRedacted, _: object) -> None:
        self.erased = self.erased.union(event.erased)

    def _force_closed(self, _: object, envelope: Envelope[events.DebateForceClosed]) -> None:
        self.pause = None
        self.force_close = self.force_close or envelope

    def _superseded(self, event: events.DebateSuperseded, _: object) -> None:
        self.superseded_by = event.by

    def _key_set(self, event: events.AnswerKeySet, _: object) -> None:
        self.answer_key = event

    def _looked_back(self, _: object, envelope: Envelope[events.HindsightRecorded]) -> None:
        self.hindsight = envelope

    def _owned(self, seat: str, owner: str | None) -> None:
        others = {name: own for name, own in self.owners.items() if name != seat}
        self.owners = {**others, seat: owner} if owner else others

    def _signed_off(self, _: object, envelope: Envelope[events.SignedOff]) -> None:
        signer = envelope.actor.name.casefold()
        others = (each for each in self.sign_offs if each.actor.name.casefold() != signer)
        self.sign_offs = (*others, envelope)

    def _hold_placed(self, _: object, envelope: Envelope[events.HoldPlaced]) -> None:
        self.holds += (envelope,)

    def _hold_released(self, event: events.HoldReleased, _: object) -> None:
        self.holds = tuple(hold for hold in self.holds if hold.seq != event.hold)

    def _expired(self, _: object, envelope: Envelope[events.DebateExpired]) -> None:
        self.expired_at = envelope.at

    def _deleted(self, *_: object) -> None:
        self.deleted = True

    def _opened_again(self, *_: object) -> None:
        raise Damaged("The debate was opened twice; run `moothall verify`.")


def _can_be_run(protocol: Protocol[TextRef], seats: Collection[str]) -> bool:
    """The minimum that every rule assumes of a protocol. Opening a debate checks far more."""
    return bool(protocol.phases) and all(
        set(phase.seats).issubset(seats) and (phase.seats or phase.form is not Form.RECORD)
        for phase in protocol.phases
    )


_FIELDS = attrgetter(*(each.name for each in fields(Debate)))

_APPLIERS: dict[str, Any] = {
    events.DebateOpened.type: Debate._opened_again,
    events.DebateImported.type: Debate._imported,
    events.DebateForked.type: Debate._forked,
    events.RoleHandedOff.type: Debate._handed_off,
    events.TurnRecorded.type: Debate._turn_recorded,
    events.BallotCast.type: Debate._ballot_cast,
    events.AttemptFailed.type: Debate._attempt_failed,
    events.RetryRequested.type: Debate._retry_requested,
    events.ContextInterjected.type: Debate._interjected,
    events.RunStarted.type: Debate._run_started,
    events.RunPaused.type: Debate._run_paused,
    events.CallsAbandoned.type: lambda *_: None,
    events.SeatReassigned.type: Debate._seat_reassigned,
    events.SettingsChanged.type: Debate._settings_changed,
    events.DebateConcluded.type: Debate._concluded,
    events.DebateSuperseded.type: Debate._superseded,
    events.AnswerKeySet.type: Debate._key_set,
    events.HindsightRecorded.type: Debate._looked_back,
    events.SeatGiven.type: lambda debate, event, _: debate._owned(event.seat, event.owner),
    events.SignedOff.type: Debate._signed_off,
    events.HoldPlaced.type: Debate._hold_placed,
    events.HoldReleased.type: Debate._hold_released,
    events.DebateExpired.type: Debate._expired,
    events.TextsRedacted.type: Debate._redacted,
    events.DebateForceClosed.type: Debate._force_closed,
    events.DebateDeleted.type: Debate._deleted,
    **dict.fromkeys(GITHUB_EVENT_TYPES, lambda *_: None),  # read from the history when needed
}


def require_event(debate: Debate, seq: int) -> None:
    if not 1 <= seq <= debate.version:
        raise InvalidInput(f"The debate has no event {seq}; its events are 1 to {debate.version}.")


def fold(debate: Debate | None, envelopes: Iterable[Envelope[events.Event]]) -> Debate | None:
    """The debate after these events. The one passed in is left as it was."""
    debate = debate.copy() if debate else None
    for envelope in envelopes:
        if debate is None:
            debate = Debate.begin(envelope)
        else:
            debate.apply(envelope)
    return debate
