"""A fork: a new debate that repeats another up to some event, with its own copies of the texts."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, cast

from pydantic import BaseModel

from moothall.domain import events
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
from moothall.domain.debate.state import Debate, require_event
from moothall.domain.errors import Damaged, InvalidInput, Refused
from moothall.domain.events import DebateForked, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Cut, Origin, Shown
from moothall.domain.events.github import GitHubEvent
from moothall.domain.lifecycle import Status
from moothall.domain.rules.advance import advance
from moothall.domain.rules.runs import reseat
from moothall.domain.texts import Bodies, TextRef, commit, refs_in

ERASED_IN_ORIGIN = "Erased in the debate that this one was forked from."
_NOT_COPIED = (
    GitHubEvent,
    DebateForked,
    events.CallsAbandoned,
    events.AnswerKeySet,
    events.HoldPlaced,
    events.HoldReleased,
)


def fork_of(history: Sequence[Envelope[Event]]) -> Envelope[DebateForked] | None:
    forks = (envelope for envelope in history if isinstance(envelope.event, DebateForked))
    return cast(Envelope[DebateForked] | None, next(forks, None))


def imported_until(history: Sequence[Envelope[Event]]) -> int:
    """The last event that an import wrote, or 0. One command's events share one time."""
    if not any(isinstance(envelope.event, events.DebateImported) for envelope in history):
        return 0
    if forked := fork_of(history):
        return min(forked.event.imported_until or 0, forked.seq - 1)
    return len(list(takewhile(lambda envelope: envelope.at == history[0].at, history)))


def fork(
    draft: Draft,
    origin: Debate,
    bodies: Bodies,
    *,
    at: int,
    debate_id: str,
    seating: Seating,
    new_salt: Callable[[], bytes],
    approvals: int = 0,
) -> None:
    """`draft` is of a new stream, and `bodies` are all the origin's texts."""
    last = _last_copied(origin, at)
    needed = refs_in([origin.opened.brief.topic, origin.protocol])
    if any(ref.commitment in origin.erased for ref in needed):
        raise Refused("The debate's topic or templates are erased, so a fork could not go on.")
    kept = _copied(origin, last.seq)
    copier = _Copier([envelope.seq for envelope in kept])
    copier.names[origin.opened.id.commitment] = draft.keep(debate_id).commitment
    for name in dict.fromkeys(ref.commitment for ref in refs_in([e.event for e in kept])):
        if name in copier.names:
            continue
        if name in origin.erased:  # use a fresh commitment that cannot be opened or linked
            copier.names[name] = copier.erased[name] = commit(new_salt(), "")
        elif name in bodies:
            copier.names[name] = draft.keep(bodies[name], whole=True).commitment
        else:
            raise Damaged("A text of the debate is missing; run `moothall verify`.")
    required = max(approvals, origin.opened.approvals or 0)  # or a fork would escape a new policy
    draft.record(copier.copy(origin.opened).model_copy(update={"approvals": required or None}))
    for envelope in kept[1:]:
        draft.record(copier.copy(envelope.event))
    draft.record(
        DebateForked(
            origin=origin.stream,
            origin_seq=last.seq,
            origin_hash=last.hash,
            imported_until=copier.place(imported_until(origin.history)) or None,
        )
    )
    if since := sorted(set(copier.erased.values()) - draft.debate.erased):
        draft.record(events.TextsRedacted(erased=tuple(since), reason=draft.keep(ERASED_IN_ORIGIN)))
    _seat(draft, seating)
    if draft.debate.status is Status.ACTIVE:
        advance(draft)


def _copied(origin: Debate, until: int) -> list[Envelope[Event]]:
    """Not those about its publication, source, evaluation or holds, nor calls that gave nothing."""
    return [each for each in origin.history[:until] if not isinstance(each.event, _NOT_COPIED)]


def copies_in(child: Debate, origin: Debate) -> dict[str, TextRef]:
    """By the commitment of each text that a fork copied, its own. The two ids are not copies."""
    assert child.forked is not None
    pairs = zip(_copied(origin, child.forked.event.origin_seq), child.history, strict=False)
    return {
        original.commitment: copy
        for theirs, own in pairs
        for original, copy in zip(refs_in(theirs.event), refs_in(own.event), strict=False)
        if original != origin.opened.id
    }


def _last_copied(origin: Debate, at: int) -> Envelope[Event]:
    """The last event to copy: `at`, extended to include a turn's ballot or a failure's fallback."""
    require_event(origin, at)
    if (end := origin.conclusion or origin.force_close) and at >= end.seq:
        raise Refused(f"The debate ended at event {end.seq}; fork it at an earlier one.")
    match [envelope.event for envelope in origin.history[at - 1 : at + 1]]:
        case [events.TurnRecorded() as turn, events.BallotCast() as ballot]:
            at += (turn.step, turn.seat) == (ballot.step, ballot.seat)
        case [events.AttemptFailed(), events.SeatReassigned(by="fallback")]:
            at += 1
    return origin.history[at - 1]


def _seat(draft: Draft, seating: Seating) -> None:
    debate = draft.debate
    if debate.protocol.by_hand and seating.every_model():
        raise InvalidInput(f"A {debate.protocol.name} debate driven by hand seats no model.")
    if seating.dealt and not any(debate.holders.values()):
        raise InvalidInput("No model holds a seat at that point; give each seat its own by name.")
    reseat(draft, seating)


class _Copier:
    """Rewrites whatever in an event points at a text or at another event."""

    def __init__(self, seqs: Sequence[int]) -> None:
        self._seqs = seqs
        self.names: dict[str, str] = {}
        self.erased: dict[str, str] = {}

    def place(self, seq: int) -> int:
        """The fork's length once the origin's events up to this one are copied."""
        return bisect_right(self._seqs, seq)

    def copy(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self.copy, value))
        if not isinstance(value, BaseModel):
            return value
        fields = {name: self.copy(item) for name, item in vars(value).items()}
        return value.model_copy(update=fields | self._changes(value))

    def _changes(self, value: BaseModel) -> dict[str, Any]:
        match value:
            case TextRef(commitment=name, source=source):
                return {"commitment": self.names[name], "source": self.names.get(source or "")}
            case Cut(of=name):
                return {"of": self.names[name]}
            case Shown(as_of=as_of, spans=spans):
                placed = tuple((self.place(first), self.place(last)) for first, last in spans)
                return {"as_of": self.place(as_of), "spans": placed}
            case events.Contribution():
                return {"origin": Origin.FORKED}
            case events.TextsRedacted(erased=erased):
                return {"erased": tuple(sorted(self.erased[c] for c in erased if c in self.erased))}
        return {}
