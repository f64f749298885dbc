"""A debate's ballots, picked out as its views show them."""

from typing import NamedTuple

from moothall.application.messages.views import Ballot, DebateView, Decision


class VotePath(NamedTuple):
    seat: str
    opening: str | None
    final: str | None
    """None if the seat was absent."""
    changed: bool


def vote_paths(debate: DebateView, decision: Decision) -> list[VotePath]:
    """One for each seat that was to vote, in the seats' order."""
    opening = {ballot.seat: ballot.vote for ballot in debate.ballots if ballot.opening}
    changed = {change.seat: change.opening for change in decision.changed_votes}
    return [
        VotePath(
            seat.name,
            (opening | changed).get(seat.name),
            decision.votes.get(seat.name),
            seat.name in changed,
        )
        for seat in debate.seats
        if seat.name in decision.votes or seat.name in decision.absent
    ]


def separate_ballots(debate: DebateView) -> list[Ballot]:
    """The ballots to list apart: not a committee's or opening ones, which turns already show."""
    return [] if debate.standing_votes else [b for b in debate.ballots if not b.opening]
