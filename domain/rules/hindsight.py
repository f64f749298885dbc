"""Recording how a real decision turned out."""

from moothall.domain.debate.draft import Draft
from moothall.domain.errors import Refused
from moothall.domain.events import HindsightRecorded, Verdict
from moothall.domain.lifecycle import Status


def record_hindsight(draft: Draft, verdict: Verdict, note: str | None) -> None:
    """A decision that was withdrawn or superseded takes one too: those are often the wrong ones."""
    debate = draft.debate
    if debate.deleted:
        raise Refused("The debate has been deleted.")
    if debate.expired_at and note:
        raise Refused("The debate's texts have expired, so it takes a verdict but no note.")
    if debate.answer_key:
        raise Refused("The debate is part of an evaluation, so its answer key judges it.")
    if not (debate.conclusion and debate.conclusion.event.status is Status.DECIDED):
        raise Refused(f"The debate reached no decision to judge; it is {debate.status}.")
    draft.record(HindsightRecorded(verdict=verdict, note=draft.keep(note) if note else None))
