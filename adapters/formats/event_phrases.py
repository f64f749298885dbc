"""One plain sentence for each event."""

from collections.abc import Iterable
from typing import Any

from moothall.adapters.formats.phrases import capitalised, counted, redaction_line, spaced
from moothall.application.messages.views import LoggedEvent, Redaction

_MOST_NAMED = 3
SENTENCES = {
    "debate.opened": "The debate was opened",
    "debate.imported": "Imported from {source}",
    "debate.forked": "Forked from event {origin_seq} of another debate",
    "role.handed_off": "The floor passed to {seats}",
    "turn.recorded": "{seat} spoke",
    "ballot.cast": "{seat} cast {ballot}",
    "attempt.failed": "A call for {seat} failed: {fault}",
    "retry.requested": "{seat} was asked again",
    "context.interjected": "An interjection was added",
    "run.started": "Run {run} started",
    "run.paused": "The run paused: {cause}",
    "seat.reassigned": "{seat} passed to {holder}",
    "settings.changed": "The settings changed",
    "debate.concluded": "The debate ended: {status}",
    "debate.superseded": "A later debate superseded the decision",
    "answer_key.set": "Its answer key was set, as question {question} of an evaluation",
    "hindsight.recorded": "In hindsight, the decision was {verdict}",
    "seat.given": "{seat} was given to {owner}",
    "decision.signed_off": "The decision was {verdict}",
    "hold.placed": "A legal hold was placed",
    "hold.released": "The legal hold of event {hold} was released",
    "debate.expired": "The debate expired under its workspace's retention policy",
    "calls.abandoned": "The run ended without the replies to {calls}",
    "debate.force_closed": "The debate was force-closed",
    "debate.deleted": "The debate was deleted",
    "texts.redacted": "Texts were erased",
    "github.sync_started": "A sync to GitHub started",
    "github.comment_posted": "Turn {index} was posted to GitHub",
    "github.comment_redacted": "Turn {index} was redacted on GitHub",
    "github.ratification_started": "Ratification as ADR {adr_number} started",
    "github.pull_request_opened": "Pull request {number} was opened",
}


def event_line(event: LoggedEvent, redactions: Iterable[Redaction]) -> str:
    for redaction in redactions:
        if redaction.seq == event.seq:
            return capitalised(redaction_line(redaction))
    if event.type == "answer_key.set" and "key" not in event.data:
        return "The question was taken out of its evaluation"
    return SENTENCES[event.type].format_map(event.data | _in_words(event.data))


def _in_words(data: dict[str, Any]) -> dict[str, str]:
    holder, seats = data.get("holder", {}), data.get("seats", ())
    names = {
        "seat": data.get("seat") or holder.get("seat", ""),
        "seats": f"{len(seats)} seats"
        if len(seats) > _MOST_NAMED
        else ", ".join(map(spaced, seats)) or "anyone",
        "fault": data.get("fault", ""),
        "cause": data.get("cause", ""),
    }
    return {
        **{field: spaced(name) for field, name in names.items()},
        "holder": (holder.get("model") or {}).get("name", "a person"),
        "owner": data.get("owner", "anyone who may write"),
        "ballot": "an opening ballot" if data.get("opening") else "a ballot",
        "calls": counted(len(data.get("calls", ())), "call"),
    }
