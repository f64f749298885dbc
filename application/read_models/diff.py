"""`diff`: how two debates came out, and where they part."""

from collections import Counter

from moothall.application.messages.diff import Comparison, DiffDebates, Parting, Side
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import Ballot, DebateView, Turn
from moothall.application.read_models.queries import Queries
from moothall.domain.events.fields import Origin

_COMPARED = ("topic", "protocol", "status", "outcome", "tally", "votes", "models", "summary")


def compare(queries: Queries, query: DiffDebates) -> Comparison:
    one, other = (queries.debate(GetDebate(id=name)) for name in (query.a, query.b))
    a, b, in_a, in_b = _side(one), _side(other), _replies(one), _replies(other)
    places = in_a | in_b
    apart = [place for place in places if not _alike(in_a.get(place), in_b.get(place))]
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


def _alike(one: Turn | Ballot | None, other: Turn | Ballot | None) -> bool:
    """A fork's copy is the same reply as its original, even if only one of them was erased."""
    if one is None or other is None:
        return False
    words = _words(one), _words(other)
    copied = Origin.FORKED in (one.origin, other.origin)
    return words[0] == words[1] or (copied and any("[erased" in each for each in words))


def _words(reply: Turn | Ballot) -> str:
    if isinstance(reply, Ballot):
        return "\n".join([f"Vote: {reply.vote}", *reply.reasons, *reply.conditions])
    return reply.content
