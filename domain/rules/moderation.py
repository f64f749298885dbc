"""The overrides, which work in every status: redaction, force close and deletion."""

from collections.abc import Collection, Iterable
from typing import Literal

from moothall.domain.choices import (
    Option,
)
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.findings import every_finding
from moothall.domain.debate.state import Debate, require_event
from moothall.domain.errors import Held, InvalidInput, Refused
from moothall.domain.events import (
    AnswerKeySet,
    AttemptFailed,
    DebateDeleted,
    DebateForceClosed,
    HindsightRecorded,
    SettingsChanged,
    TextsRedacted,
)
from moothall.domain.events.fields import Fault
from moothall.domain.lifecycle import UNFINISHED, Status
from moothall.domain.prompts.shown_events import calls_shown
from moothall.domain.texts import TextRef, refs_in

Section = Literal[
    "topic",
    "options",
    "context",
    "tags",
    "synthesis",
    "id",
    "title",
    "language",
    "templates",
    "key",
    "hindsight",
]

# Moothall words these failures itself. Any other may quote the prompt, as a provider pleases.
_OWN_WORDS = (Fault.EMPTY, Fault.CUT_OFF, Fault.UNREADABLE, Fault.LOW_QUALITY)


def force_close(draft: Draft, reason: str, only_if: Collection[Status] = ()) -> None:
    if only_if and draft.debate.status not in only_if:
        raise Refused(f"The debate is {draft.debate.status} now, so there is nothing to stop.")
    draft.record(DebateForceClosed(reason=draft.keep(reason)))


def redact(draft: Draft, targets: Iterable[TextRef], reason: str) -> None:
    """Erase these texts, what they were cut from, and everything else cut from that."""
    require_no_hold(draft.debate)
    doomed = erased_with(draft.debate, targets)
    draft.record(TextsRedacted(erased=tuple(doomed), reason=draft.keep(reason)))


def require_no_hold(debate: Debate) -> None:
    if debate.holds:
        raise Held("The debate is under a legal hold, so none of its texts can be erased.")


def erased_with(debate: Debate, targets: Iterable[TextRef]) -> list[str]:
    """The commitments that must go for these texts' words to be gone, in order."""
    return sorted({ref.commitment for ref in with_copies(debate, targets)} - debate.erased)


def with_copies(debate: Debate, targets: Iterable[TextRef]) -> list[TextRef]:
    """These texts' families, and what follows from a prompt that held any of them."""
    families = {ref.family for ref in targets}
    context = debate.opened.brief.context
    for _, finding in every_finding(debate):  # one that was set aside may be close to any of them
        quoted = [context[finding.within[0]]] if finding.within else context
        if any(document.body.family in families for document in quoted):
            families.add(finding.quote.family)
    for event in calls_shown(debate, families):
        families.update(digest.family for digest in refs_in(event.call))
        if isinstance(event, AttemptFailed) and event.fault not in _OWN_WORDS:
            families.add(event.message.family)
    return [ref for ref in every_text(debate) if ref.family in families]


def redact_all(draft: Draft, reason: str) -> None:
    """Leave only this redaction's reason. A debate with no topic or templates cannot go on."""
    if draft.debate.status in UNFINISHED:
        force_close(draft, reason)
    redact(draft, every_text(draft.debate), reason)


def redact_copies(draft: Draft, copies: Collection[TextRef], reason: str) -> None:
    """In a fork, which cannot go on once it has lost both its topic and its templates."""
    debate = draft.debate
    if debate.status in UNFINISHED and set(refs_in([debate.opened.brief, debate.protocol])) <= set(
        copies
    ):
        force_close(draft, reason)
    redact(draft, copies, reason)


def delete(draft: Draft, reason: str) -> None:
    if draft.debate.deleted:
        raise Refused("The debate has been deleted already.")
    if draft.debate.status in UNFINISHED:
        force_close(draft, reason)
    draft.record(DebateDeleted())
    redact_all(draft, reason)


def every_text(debate: Debate) -> list[TextRef]:
    return refs_in([envelope.event for envelope in debate.history])


def texts_of_turn(debate: Debate, index: int) -> list[TextRef]:
    if not 0 <= index < len(debate.turns):
        known = f"its turns are 0 to {len(debate.turns) - 1}" if debate.turns else "it has none yet"
        raise InvalidInput(f"The debate has no turn {index}; {known}.")
    return refs_in(debate.turns[index].event)


def texts_of_event(debate: Debate, seq: int) -> list[TextRef]:
    require_event(debate, seq)
    if seq == 1:
        raise InvalidInput("Event 1 holds the debate's id; redact its topic, options or context.")
    return _some(debate.history[seq - 1].event, f"Event {seq} holds no text.")


def texts_of_document(debate: Debate, index: int) -> list[TextRef]:
    documents = debate.opened.brief.context
    missing = f"The debate has no context document {index}; it has {len(documents)}, from 0."
    return _some(documents[index : index + 1], missing)


def texts_committed_as(debate: Debate, commitments: Collection[str]) -> list[TextRef]:
    named = [ref for ref in every_text(debate) if ref.commitment in commitments]
    return _some(named, "The debate has no text with that commitment; see `moothall log --json`.")


def texts_of_section(debate: Debate, section: Section) -> list[TextRef]:
    brief = debate.opened.brief
    if section == "id":
        return [debate.opened.id]
    if section == "templates":
        settings = [e.event for e in debate.history if isinstance(e.event, SettingsChanged)]
        return _some([debate.protocol, settings], "The debate has no templates.")
    if section == "key":
        keys = [e.event.key for e in debate.history if isinstance(e.event, AnswerKeySet)]
        return _some(keys, "The debate has no answer key.")
    if section == "hindsight":
        notes = [e.event for e in debate.history if isinstance(e.event, HindsightRecorded)]
        return _some(notes, "The debate has no note in hindsight.")
    if section == "topic":
        return refs_in([brief.topic, brief.title, brief.goals, brief.constraints])
    if section == "tags":
        return _some([brief.tags, brief.anchors], "The debate has no tags.")
    if section == "options" and brief.options:  # a reply that chose an option had to name it
        chose = [b.event.raw for b in debate.ballots if isinstance(b.event.choice, Option)]
        return refs_in([brief.options, chose])
    if section != "synthesis":
        return _some(getattr(brief, section), f"The debate has no {section}.")
    conclusion = debate.conclusion.event if debate.conclusion else None
    record = conclusion.record if conclusion and not conclusion.synthesis else None
    if record and record.worded_by == "code":
        raise InvalidInput("Code assembled this record from turns and ballots; redact those.")
    wording = record.summary if record else conclusion and conclusion.synthesis
    return _some(wording, "The debate has no synthesis.")


def _some(holder: object, otherwise: str) -> list[TextRef]:
    if refs := refs_in(holder):
        return refs
    raise InvalidInput(otherwise)
