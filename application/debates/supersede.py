"""Marking an earlier decision superseded, in the transaction that settles its follow-up."""

from moothall.application import unit_of_work
from moothall.application.logging import log
from moothall.application.ports.store import Transaction
from moothall.application.read_models.loading import load
from moothall.domain.debate.draft import Draft
from moothall.domain.errors import Damaged, NotFound
from moothall.domain.events import DebateConcluded, SignedOff
from moothall.domain.events.fields import Actor
from moothall.domain.rules.follow_ups import may_supersede, supersede, superseded_by_deciding


def supersede_earlier(tx: Transaction, decided: Draft, actor: Actor) -> None:
    changed = any(isinstance(each.event, DebateConcluded | SignedOff) for each in decided.events)
    if not (changed and (stream := superseded_by_deciding(decided.debate))):
        return
    try:
        draft = unit_of_work.begin(tx, stream, load(tx, stream), actor)
    except (Damaged, NotFound):  # the new decision must not be lost for it
        log.error("not_superseded", debate=stream)
        return
    if may_supersede(decided.debate, draft.debate):
        supersede(draft, by=decided.stream)
        unit_of_work.save(tx, draft, stream)
