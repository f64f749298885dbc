"""Forging a debate's history with valid hashes, for a replay to catch."""

from moothall.application.read_models.loading import intact_texts
from moothall.domain.events.envelope import seal


def record_of(desk, debate_id="d"):
    with desk.services.store.reading() as snapshot:
        debate = snapshot.load(debate_id)
        return debate.history, intact_texts(snapshot, debate)


def resealed(history, seq, change):
    forged = []
    for old in history:
        event = change(old.event) if old.seq == seq else old.event
        place = {"seq": len(forged) + 1, "prev": forged[-1].hash if forged else None}
        if event:
            forged.append(seal(event, stream=old.stream, at=old.at, actor=old.actor, **place))
    return forged


def changed(**fields):
    return lambda event: event.model_copy(update=fields)


def first(history, kind, **fields):
    alike = (e for e in history if isinstance(e.event, kind))
    return next(e for e in alike if fields.items() <= vars(e.event).items())
