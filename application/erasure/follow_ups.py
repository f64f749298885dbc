"""Erasing what follow-ups copied of a debate, in the transaction that erases the original."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.messages.erasure import HeldBack
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.read_models.loading import id_of, load
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged, Held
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
            if follow_up.holds:
                raise Held(
                    f"The follow-up {id_of(tx, follow_up)} copied this text and is under a legal "
                    "hold, so nothing was erased."
                )
            draft = unit_of_work.begin(tx, stream, follow_up, actor)
            moderation.redact(draft, copies, ERASED_IN_EARLIER)
            pending_work.record_pending(tx, draft)
            unit_of_work.save(tx, draft, stream)
            reached.erased_in.append(id_of(tx, follow_up))
    return reached


def held_back(snapshot: Snapshot, debate: Debate, doomed: Collection[str]) -> HeldBack | None:
    """The hold that stops the erasure of these commitments: the debate's own, or a follow-up's."""

    def under(held: Debate) -> HeldBack:
        return HeldBack(id=id_of(snapshot, debate), stream=debate.stream, by=id_of(snapshot, held))

    if debate.holds:
        return under(debate)
    for row in map(snapshot.state, snapshot.follow_ups(debate.stream)):
        with suppress(Damaged):  # nothing is erased in one that is damaged
            if row and row.held and copies_of(follow_up := load(snapshot, row.stream), doomed):
                return under(follow_up)
    return None
