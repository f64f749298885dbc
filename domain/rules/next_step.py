"""`next_step` says who may speak now, or how the debate goes on. It runs every protocol.

It checks turns made by hand, drives the runner, and finds the place again after a crash.
"""

from dataclasses import dataclass
from typing import Literal

from moothall.domain.choices import Vote
from moothall.domain.debate.state import Debate, Floor
from moothall.domain.events.fields import Limit, Model, Step
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import count, rules_of
from moothall.domain.rules.needless_phases import is_needless


@dataclass(frozen=True, slots=True)
class Speak:
    """These seats have the floor and have yet to answer; with none named, anyone may speak."""

    step: Step
    seats: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class HandOff:
    step: Step
    seats: tuple[str, ...]
    by: Literal["rule", "retry"] = "rule"


@dataclass(frozen=True, slots=True)
class Stall:
    """Too many seats are absent for the phase to stand."""

    absent: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Conclude:
    spent: Limit | None = None


@dataclass(frozen=True, slots=True)
class AtLimit:
    """A debate driven by hand takes no more turns, but can still be closed."""

    limit: Limit


@dataclass(frozen=True, slots=True)
class Over:
    pass


Next = Speak | HandOff | Stall | Conclude | AtLimit | Over


def next_step(debate: Debate) -> Next:
    if debate.status not in UNFINISHED:
        return Over()
    if debate.protocol.by_hand and (limit := _limit_by_hand(debate)):
        return AtLimit(limit)
    floor = debate.floor
    if floor is None:
        return _enter(debate, position=0, round_=1)
    phase = debate.phase_of(floor.step)
    if not phase.seats:
        return HandOff(floor.step, ()) if floor.answered else Speak(floor.step, floor.seats)
    if due := tuple(seat for seat in floor.seats if seat not in floor.answered | floor.absent):
        allowed = due if phase.form.is_ballot else due[: _turns_left(debate)]
        return (
            Speak(floor.step, allowed)
            if allowed
            else limit_reached(debate, "turns", floor.step.position)
        )
    if absent := missing_for_quorum(debate):
        return Stall(absent)
    return _move_on(debate, debate.suspended or floor)


def _move_on(debate: Debate, floor: Floor) -> Next:
    if debate.retries and not _spent(debate, Form.SPEECH):
        step, seat = debate.retries[0]
        return HandOff(step, (seat,), by="retry")
    if (silent := unheard(debate)) and not debate.retries:
        return Stall(tuple(dict.fromkeys(seat for _, seat in silent)))
    if debate.phase_of(floor.step).stage == "round" and _objected(debate, floor):
        return _end_round(debate, floor.step.round)
    return _leave(debate, floor.step.position, floor.step.round)


def due_models(debate: Debate) -> dict[tuple[Step, str], Model]:
    """The calls that a runner should have in flight now: the model for each step and seat."""
    now = next_step(debate)
    if not isinstance(now, Speak):
        return {}
    return {(now.step, seat): model for seat in now.seats if (model := debate.holders.get(seat))}


def missing_for_quorum(debate: Debate) -> tuple[str, ...]:
    """The absent seats, if the current phase cannot stand without them."""
    floor = debate.floor
    if floor is None:
        return ()
    absent = tuple(seat for seat in floor.seats if seat in floor.absent)
    quorum = debate.phase_of(floor.step).quorum
    too_many = quorum == "all" or (quorum == "majority" and 2 * len(absent) >= len(floor.seats))
    return absent if too_many else ()


def unheard(debate: Debate) -> list[tuple[Step, str]]:
    """A round's `any` steps, once all have been tried and nobody has answered."""
    floor = debate.suspended or debate.floor
    phases = [(i, phase) for i, phase in enumerate(debate.protocol.phases) if phase.quorum == "any"]
    if not (floor and phases) or floor.step.position != phases[-1][0]:
        return []
    if (round_ := floor.step.round) > 1 and not rules_of(debate).pauses_in_any_silent_round:
        return []
    if not _silent(debate, round_) or not (
        debate.floor and debate.floor.absent >= {*debate.floor.seats}
    ):
        return []
    return [
        (Step(phase=p.name, position=i, round=round_), seat) for i, p in phases for seat in p.seats
    ]


def limit_reached(debate: Debate, limit: Limit, position: int) -> Conclude:
    """Conclude at a limit: as exhausted, unless only optional closing phases remain."""
    left = debate.protocol.phases[position:]
    spare = all((phase.stage, phase.quorum) == ("closing", "none") for phase in left)
    return Conclude(spent=None if spare else limit)


def _spent(debate: Debate, form: Form) -> Limit | None:
    """Tokens and cost are checked between phases, so no reply that was paid for is thrown away."""
    limits = debate.opened.limits
    if not form.is_ballot and _turns_left(debate) <= 0:
        return "turns"
    if limits.tokens is not None and debate.tokens >= limits.tokens:
        return "tokens"
    return "cost" if limits.cost is not None and debate.cost >= limits.cost else None


def _silent(debate: Debate, round_: int) -> bool:
    """Whether the round needed an answer from at least one seat, and got none."""
    needed = {i for i, phase in enumerate(debate.protocol.phases) if phase.quorum == "any"}
    steps = (turn.event.step for turn in reversed(debate.turns))
    return bool(needed) and not any(s.round == round_ and s.position in needed for s in steps)


def _turns_left(debate: Debate) -> int:
    return debate.opened.limits.turns - len(debate.turns)


def _limit_by_hand(debate: Debate) -> Limit | None:
    if _turns_left(debate) <= 0:
        return "turns"
    rounds = debate.opened.limits.rounds
    if rounds is not None and len(debate.turns) >= rounds * len(debate.protocol.seats):
        return "rounds"
    return None


def _round_phases(debate: Debate) -> list[int]:
    return [i for i, phase in enumerate(debate.protocol.phases) if phase.stage == "round"]


def _leave(debate: Debate, position: int, round_: int) -> Next:
    """Move on from a phase: to the next one, the next round or the closing."""
    if [position] == _round_phases(debate)[-1:]:
        return _end_round(debate, round_)
    return _enter(debate, position + 1, round_)


def _objected(debate: Debate, floor: Floor) -> bool:
    """Under unanimity, a ballot that is not support ends the round at once."""
    return (
        debate.protocol.verdict == "unanimous"
        and debate.phase_of(floor.step).form is Form.BALLOT
        and any(ballot.choice is not Vote.SUPPORT for ballot in count(debate).ballots)
    )


def _end_round(debate: Debate, round_: int) -> Next:
    in_round = _round_phases(debate)
    protocol, budget = debate.protocol, debate.opened.limits.rounds
    agreed = protocol.verdict == "unanimous" and count(debate).outcome is not None
    agreed = agreed or all(is_needless(debate, protocol.phases[i]) for i in in_round)
    if agreed or _silent(debate, round_) or (round_ == protocol.rounds and not protocol.by_hand):
        return _enter(debate, in_round[-1] + 1, round_)
    if round_ == budget:
        return Conclude(spent="rounds")
    return _enter(debate, in_round[0], round_ + 1)


def _enter(debate: Debate, position: int, round_: int) -> Next:
    if position == len(debate.protocol.phases):
        return Conclude()
    phase = debate.protocol.phases[position]
    if is_needless(debate, phase):
        return _leave(debate, position, round_)
    if limit := _spent(debate, phase.form):
        return limit_reached(debate, limit, position)
    return HandOff(Step(phase=phase.name, position=position, round=round_), phase.seats)
