"""`diff`: how two debates came out, and where they part."""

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
    apart = [place for place in places if _words(in_a.get(place)) != _words(in_b.get(place))]
    parting = None
    if apart:
        first = places[apart[0]]
        a_seq, b_seq = (side[apart[0]].seq if apart[0] in side else None for side in (in_a, in_b))
        parting = Parting(
            seat=first.seat, phase=first.phase, round=first.round, a_seq=a_seq, b_seq=b_seq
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


def _words(reply: Turn | Ballot | None) -> object:
    if isinstance(reply, Ballot):
        return reply.vote, reply.reasons, reply.conditions
    return reply and reply.content
