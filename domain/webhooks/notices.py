"""Which of a debate's events a webhook is told of, and the payload that tells it."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from pydantic_core import to_json

from moothall.domain import events
from moothall.domain.debate.state import Debate, fold
from moothall.domain.events.envelope import Envelope, digest
from moothall.domain.events.fields import Step
from moothall.domain.events.webhook import NoticeType, WebhookAdded
from moothall.domain.lifecycle import Status
from moothall.domain.rules.fork import imported_until
from moothall.domain.rules.next_step import Speak, next_step

_TYPES: dict[str, NoticeType] = {
    events.DebateConcluded.type: "debate.concluded",
    events.DebateForceClosed.type: "debate.concluded",
    events.RunPaused.type: "debate.paused",
    events.RoleHandedOff.type: "debate.waiting",
    events.RunStarted.type: "debate.waiting",
    events.SeatReassigned.type: "debate.waiting",
    events.DebateForked.type: "debate.waiting",
    events.SignedOff.type: "debate.signed_off",
    events.TextsRedacted.type: "debate.erased",
}
"""The notice that each type of event may give."""

_Due = frozenset[tuple[Step, str | None]]


class Notice(NamedTuple):
    id: str
    position: int
    type: NoticeType
    payload: str


def topics_of(webhook: WebhookAdded) -> list[str]:
    """The only types of event that need be read for it."""
    return [topic for topic, notice in _TYPES.items() if notice in webhook.types]


def notices_of(webhook: str, debate: Debate, positions: Mapping[int, int]) -> Iterator[Notice]:
    """`positions` gives, by `seq`, the place in the log of each event to consider.

    A notice follows from the history and not the present state, so a late one reads the same.
    """
    history, retold = debate.history, _retold_until(debate)
    then = Debate.begin(history[0])
    for envelope in history[1 : max(positions)]:
        if envelope.seq <= retold or envelope.seq not in positions:
            then.apply(envelope)
            continue
        was, due = then.status, _people_due(then)
        then.apply(envelope)
        kind = _TYPES[envelope.event.type]
        if then.answer_key and kind != "debate.erased":  # an evaluation's question decides nothing
            continue
        if kind == "debate.concluded" and then.status is was:  # a second force close
            continue
        if kind != "debate.waiting" or _begins_a_wait(debate, then, due):
            yield _notice(webhook, kind, then, positions[envelope.seq])


def _retold_until(debate: Debate) -> int:
    """What a fork copied, or an import retold, did not happen now."""
    copied = debate.forked.seq - 1 if debate.forked else 0
    return max(copied, imported_until(debate.history))


def _people_due(debate: Debate) -> _Due:
    """The seats that may speak and that no model holds. On an open floor the seat is None."""
    now = next_step(debate) if debate.status is Status.ACTIVE else None
    if not isinstance(now, Speak):
        return frozenset()
    if not now.seats:
        return frozenset([(now.step, None)])
    return frozenset((now.step, seat) for seat in now.seats if not debate.holders.get(seat))


def _begins_a_wait(debate: Debate, then: Debate, before: _Due) -> bool:
    """Whether `then`'s last event made a person due, who still was when its command ended."""
    last = then.history[-1]
    new = _people_due(then)
    if not isinstance(last.event, events.DebateForked):  # nobody was told of a wait in the copies
        new -= before
    if not new:
        return False
    rest = takewhile(lambda later: later.at == last.at, debate.history[last.seq :])
    return bool(new & _people_due(fold(then, rest) or then))


def _notice(webhook: str, kind: NoticeType, then: Debate, position: int) -> Notice:
    last = then.history[-1]
    decided = then.conclusion if then.status is Status.DECIDED else None
    data = {
        "stream": then.stream,
        "position": position,
        "status": then.status,
        "outcome": decided.event.outcome if decided else None,
    }
    payload = to_json({"type": kind, "timestamp": last.at, "data": data}).decode()
    return Notice(_message_id(webhook, position, last), position, kind, payload)


def _message_id(webhook: str, position: int, envelope: Envelope[events.Event]) -> str:
    """With the event's hash, since a store that is restored gives its positions out again."""
    return "msg_" + digest(f"{webhook}\n{position}\n{envelope.hash}".encode())[:32]
