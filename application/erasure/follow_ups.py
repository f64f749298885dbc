"""Erasing what follow-ups copied of a debate, in the transaction that erases the original."""

from typing import NamedTuple

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.ports.store import Transaction
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events.fields import Actor
from moothall.domain.rules import moderation
from moothall.domain.rules.follow_ups import ERASED_IN_EARLIER, copies_of


class Reached(NamedTuple):
    erased_in: list[str]
    damaged: list[str]
    """The streams that could not be read, and so may still hold a copy."""


def erase_in_follow_ups(tx: Transaction, earlier: Debate, actor: Actor) -> Reached:
    """With a stock reason, since the caller's own may repeat the words."""
    reached = Reached([], [])
    for stream in tx.follow_ups(earlier.stream):
        try:
            follow_up = load(tx, stream)
        except Damaged:
            reached.damaged.append(stream)
            continue
        if copies := copies_of(follow_up, earlier.erased):
            draft = unit_of_work.begin(tx, stream, follow_up, actor)
            moderation.redact(draft, copies, ERASED_IN_EARLIER)
            pending_work.record_pending(tx, draft)
            unit_of_work.save(tx, draft, stream)
            reached.erased_in.append(id_of(tx, follow_up))
    return reached
