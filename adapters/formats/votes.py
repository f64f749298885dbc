"""A debate's ballots, picked out as its views show them."""

from typing import NamedTuple

from moothall.application.messages.views import Ballot, DebateView, Decision


class VotePath(NamedTuple):
    seat: str
    opening: str | None
    final: str | None
    """None if the seat was absent."""

    @property
    def changed(self) -> bool:
        return bool(self.opening and self.final) and self.opening != self.final


def vote_paths(debate: DebateView, decision: Decision) -> list[VotePath]:
    """One for each seat that was to vote, in the seats' order."""
    opening = {ballot.seat: ballot.vote for ballot in debate.ballots if ballot.opening}
    return [
        VotePath(seat.name, opening.get(seat.name), decision.votes.get(seat.name))
        for seat in debate.seats
        if seat.name in decision.votes or seat.name in decision.absent
    ]


def separate_ballots(debate: DebateView) -> list[Ballot]:
    """A committee's ballots repeat its turns, and a proposal holds its own opening ballot."""
    return [] if debate.standing_votes else [b for b in debate.ballots if not b.opening]
