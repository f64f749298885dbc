"""`diff`: how two debates came out, and where they part."""

import sys
from collections import Counter

from moothall.application.messages.diff import Comparison, DiffDebates, Parting, Side
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import Ballot, DebateView, Turn
from moothall.application.read_models.queries import Queries

_COMPARED = ("topic", "protocol", "status", "outcome", "tally", "votes", "models", "summary")


def compare(queries: Queries, query: DiffDebates) -> Comparison:
    one, other = (queries.debate(GetDebate(id=name)) for name in (query.a, query.b))
    a, b, in_a, in_b = _side(one), _side(other), _replies(one), _replies(other)
    places = in_a | in_b
    copied = set(list(in_a)[: _replies_in_common(queries, one, other)])
    apart = [
        place
        for place in places
        if place not in copied and not _alike(in_a.get(place), in_b.get(place))
    ]
    parting = None
    if apart:
        first = places[apart[0]]
        a_reply, b_reply = in_a.get(apart[0]), in_b.get(apart[0])
        parting = Parting(
            seat=first.seat,
            phase=first.phase,
            round=first.round,
            a_seq=a_reply and a_reply.seq,
            b_seq=b_reply and b_reply.seq,
            a_reply=a_reply and _words(a_reply),
            b_reply=b_reply and _words(b_reply),
        )
    return Comparison(
        a=a,
        b=b,
        differences=[name for name in _COMPARED if getattr(a, name) != getattr(b, name)],
        shared=len(places) - len(apart),
        parting=parting,
    )


def _side(debate: DebateView) -> Side:
    decision = debate.decision
    return Side(
        **{name: value for name, value in debate if name in Side.model_fields},
        tally=decision.tally if decision else {},
        votes=decision.votes if decision else debate.standing_votes,
        models={seat.name: seat.model for seat in debate.seats},
        summary=decision.summary if decision else None,
    )


def _replies(debate: DebateView) -> dict[object, Turn | Ballot]:
    """Turns and ballots in the protocol's order, since replies to one step arrive in any order."""
    spoken: list[Turn | Ballot] = [*debate.transcript, *debate.ballots]
    seen: Counter[object] = Counter()
    replies: dict[object, Turn | Ballot] = {}
    for reply in sorted(spoken, key=lambda reply: reply.seq):
        place = (type(reply), reply.round, reply.phase, reply.seat)
        seen[place] += 1
        replies[place, seen[place]] = reply
    return replies


def _replies_in_common(queries: Queries, one: DebateView, other: DebateView) -> int:
    """Copies of one reply are alike, even if only one of them was erased."""
    ours, theirs = _origins(queries, one), _origins(queries, other)
    shared = (min(ours[stream], theirs[stream]) for stream in ours.keys() & theirs.keys())
    return max(shared, default=0)


def _origins(queries: Queries, debate: DebateView) -> dict[str, int]:
    """For itself and each debate that it descends from, how many replies it has from that one."""
    kept = sys.maxsize
    origins = {debate.stream: kept}
    while (forked := debate.forked) and forked.origin not in origins:
        copies = sum(reply.seq < forked.seq for reply in _replies(debate).values())
        origins[forked.origin] = kept = min(kept, copies)
        debate = queries.debate(GetDebate(id=forked.origin))
    return origins


def _alike(one: Turn | Ballot | None, other: Turn | Ballot | None) -> bool:
    return one is not None and other is not None and _words(one) == _words(other)


def _words(reply: Turn | Ballot) -> str:
    if isinstance(reply, Ballot):
        return "\n".join([f"Vote: {reply.vote}", *reply.reasons, *reply.conditions])
    return reply.content
