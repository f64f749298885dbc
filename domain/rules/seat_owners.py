"""A seat that belongs to someone: who may fill it, and what its owner may not read yet."""

from collections import defaultdict

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Forbidden, InvalidInput, Refused
from moothall.domain.events import BallotCast, Contribution, SeatGiven
from moothall.domain.events.fields import Step
from moothall.domain.lifecycle import UNFINISHED, Status
from moothall.domain.protocols.definition import Form
from moothall.domain.rules.next_step import Speak, next_step


def give_seat(draft: Draft, name: str, owner: str | None, *, moderator: bool = False) -> None:
    """Its owner may pass a seat on, the asker may give one that has none, and a moderator any."""
    debate = draft.debate
    if not (seat := debate.protocol.seat_named(name)):
        seats = ", ".join(debate.holders)
        raise InvalidInput(f"There is no seat named '{name}'; choose from {seats}.")
    if model := debate.holders[seat.name]:
        raise Refused(f"The seat {seat.name} is held by {model.name}; only a person's is given.")
    if not moderator and draft.actor.name != debate.owners.get(seat.name, debate.asker):
        giver = "its owner" if seat.name in debate.owners else "whoever opened the debate"
        raise Forbidden(f"Only {giver}, or a moderator, may give the seat {seat.name}.")
    if not (moderator or owner) and draft.actor.name in hidden_events(debate):
        raise Refused("Give your blind reply first, or pass the seat to someone else.")
    draft.record(SeatGiven(seat=seat.name, owner=owner))


def require_owner(debate: Debate, name: str, speaker: str) -> None:
    seat = debate.protocol.seat_named(name) if debate.owners else None
    if seat and debate.owners.get(seat.name, speaker) != speaker:
        raise Forbidden(
            f"The seat {seat.name} belongs to someone else; nobody else may speak or vote in it."
        )


def require_still_owned(before: dict[str, str], debate: Debate) -> None:
    """Seating a model is a way of speaking in a seat, so its owner must give it up first."""
    if taken := sorted(before.keys() - debate.owners.keys()):
        raise Refused(f"The seat {taken[0]} belongs to someone; free it before a model takes it.")


def require_still_blind(origin: Debate, at: int, fork: Debate) -> None:
    """A fork must not show an owner the copies of what its origin hides from them."""
    owners = {owner for owner, seqs in hidden_events(origin).items() if min(seqs) <= at}
    if owners - hidden_events(fork).keys():
        raise Refused(
            "A seat's owner has yet to give a blind reply, so a fork must keep their seat."
        )


def owners_due(debate: Debate) -> list[str]:
    """Those whom the debate is waiting for."""
    now = next_step(debate) if debate.owners and debate.status is Status.ACTIVE else None
    if not isinstance(now, Speak):
        return []
    seats = now.seats or _yet_to_vote(debate)
    return sorted({debate.owners[seat] for seat in seats if seat in debate.owners})


def hidden_events(debate: Debate) -> dict[str, frozenset[int]]:
    """By owner, the `seq` of others' blind replies and ballots, until they have given their own."""
    if not (debate.owners and debate.floor and debate.status in UNFINISHED):
        return {}
    replies = [(e.seq, e.event) for e in debate.history if isinstance(e.event, Contribution)]
    hidden: dict[str, set[int]] = defaultdict(set)
    for seat, owner in debate.owners.items():
        steps = _blind_steps(debate, seat)
        if seat in _yet_to_vote(debate):  # on an open floor, a vote is a turn and then its ballot
            cast = (seq for seq, reply in replies if isinstance(reply, BallotCast))
            blind = {each for seq in cast for each in (seq - 1, seq)}
        else:
            blind = {seq for seq, reply in replies if reply.step in steps}
        hidden[owner].update(
            seq for seq, reply in replies if seq in blind and debate.owners.get(reply.seat) != owner
        )
    return {owner: frozenset(seqs) for owner, seqs in hidden.items() if seqs}


def is_blind_to(debate: Debate, owner: str, step: Step) -> bool:
    """Whether a reply that is being written for this step must be kept from them."""
    seats = (seat for seat, name in debate.owners.items() if name == owner)
    return any(seat in _yet_to_vote(debate) or step in _blind_steps(debate, seat) for seat in seats)


def _blind_steps(debate: Debate, seat: str) -> set[Step]:
    """The step that the seat has yet to fill, and the ballots before its own in this round."""
    floor, phases = debate.floor, debate.protocol.phases
    assert floor is not None
    step = floor.step
    due = seat in phases[step.position].seats and seat not in floor.answered
    ahead = phases[step.position + (not due) :]
    steps = {step} if due else set()
    if any(phase.form is Form.BALLOT and seat in phase.seats for phase in ahead):
        steps.update(
            Step(phase=phase.name, position=position, round=step.round)
            for position, phase in enumerate(phases)
            if phase.form is Form.BALLOT and seat not in phase.seats
        )
    return steps


def _yet_to_vote(debate: Debate) -> list[str]:
    """The members of a committee on an open floor who have cast no ballot."""
    phase = debate.phase_of(debate.floor.step) if debate.floor else None
    if not phase or phase.seats or phase.form is not Form.POSITION:
        return []
    voted = {ballot.event.seat for ballot in debate.ballots}
    return [seat for seat in debate.protocol.voters if seat not in voted]
