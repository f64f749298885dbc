"""Plain-text phrases for the parts of a debate, shared by every view."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from moothall.adapters.formats.votes import separate_ballots
from moothall.application.messages.views import (
    Ballot,
    Costs,
    DebateView,
    Dissent,
    Failure,
    Imported,
    Interjection,
    Intervention,
    Receipt,
    Redaction,
    Spending,
    Turn,
)
from moothall.domain.events import SignOffVerdict
from moothall.domain.events.fields import Origin
from moothall.domain.events.import_fields import Findings
from moothall.domain.lifecycle import Status
from moothall.domain.replay.reply_checks import Misread
from moothall.domain.replay.report import Report
from moothall.domain.rules.erasure_scope import erased_in_words

DELETED_NOTICE = "This debate was deleted. Its texts are erased, and only its events remain."
OFFLINE_NOTICE = "Offline: keyword rules spoke here, not a language model. This is no advice."
DOT = " \u00b7 "

_MOST_NAMED = 5
_DETAILS = (
    *("seat", "seats", "owner", "choice", "fault", "cause"),
    *("status", "outcome", "model", "run", "hold"),
)
_JSON_MARKS = re.compile(r'"\w+":|\\n|[\[\]{}"],?')


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spaced(name: str) -> str:
    """A seat's, phase's or kind's name, as it is written in a sentence."""
    return "cost/ROI" if name == "cost_roi" else name.replace("_", " ")


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def day(at: str) -> str:
    return f"{at[:10]} UTC"


def clock(at: str) -> str:
    return at[:19].replace("T", " ")


def failure_line(failure: Failure) -> str:
    model = f" ({failure.model})" if failure.model else ""
    return f"{failure.seat}{model}, {failure.phase}: {failure.cause}"


def fallback_lines(debate: DebateView) -> list[str]:
    fallbacks = (change for change in debate.reassignments if change.by == "fallback")
    return [f"{change.seat} fell back to {change.model}" for change in fallbacks]


def imported_notice(imported: Imported) -> str:
    claims = "its times and names are that program's claims"
    hashes = "" if imported.findings == Findings() else f" {findings_line(imported.findings)}"
    return f"Imported from {imported.source}: {claims}.{hashes}"


def forked_notice(origin: str, seq: int) -> str:
    return f"Forked from {origin} at its event {seq}."


def link_notices(debate: DebateView) -> list[tuple[str, str]]:
    """How it is tied to other debates: the words before each one's stream, and that stream."""
    earlier = "Asked in place of" if debate.supersedes else "Follows"
    links = ("Superseded by", debate.superseded_by), (earlier, debate.follows)
    return [(words, stream) for words, stream in links if stream]


def assessment(debate: DebateView) -> str | None:
    """Its answer key, or how it turned out."""
    if placed := debate.answer_key:
        key = f"Its answer key: {placed.key}" if placed.key else "It was taken out."
        return f"Question {placed.question} of the evaluation {placed.name}. {key}"
    if later := debate.hindsight:
        said = f"In hindsight this was {later.verdict}, said {later.actor.name} on {day(later.at)}"
        return f"{said}: {later.note}" if later.note else f"{said}."
    return None


def cut_notice(debate: DebateView) -> str | None:
    names = [document.name or "the unnamed text" for document in debate.context if document.cut]
    if not names:
        return None
    return f"The context did not fit a model's window, so seats saw only part of {some_of(names)}."


def some_of(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def cost_words(costs: Costs) -> str | None:
    """Each currency's sum stands by itself. None if nothing is known to have cost anything."""
    sums = (f"{each.amount:,.4f} {each.currency or 'at your prices'}" for each in costs.costs)
    partial = costs.cost is None and len(costs.costs) == 1
    return ("at least " if partial else "") + " and ".join(sums) if costs.costs else None


def usage_line(usage: Spending) -> str | None:
    if not (usage.input_tokens and usage.output_tokens):
        return None
    cached = f" ({usage.cached_tokens:,} from a cache)" if usage.cached_tokens else ""
    cost = f", costing {words}" if (words := cost_words(usage)) else ""
    return f"{usage.input_tokens:,} tokens in{cached} and {usage.output_tokens:,} out{cost}."


def findings_line(findings: Findings) -> str:
    doubts = {
        "ALTERED": findings.altered,
        "OUT OF CHAIN": findings.unlinked,
        "not checkable": findings.unchecked,
    }
    parts = [
        f"{kind}: turn {', '.join(map(str, turns))}" for kind, turns in doubts.items() if turns
    ]
    return "; ".join([f"Hashes matched for {counted(findings.matched, 'turn')}", *parts]) + "."


def dissent_line(dissent: Dissent) -> str:
    vote = "no clear vote, so a rejection" if dissent.unreadable else dissent.vote
    needs = (f"Needs: {condition}" for condition in dissent.conditions)
    return " ".join(
        [f"{dissent.seat} ({vote}):", *(dissent.reasons or ["No reason given."]), *needs]
    )


def spoken(debate: DebateView) -> Iterator[tuple[str, str, str]]:
    """Everything said, in order: the speaker, notes on where it came from, and the words."""
    labels = {seat.name: f" ({seat.label})" for seat in debate.seats if seat.label}
    entries: list[Turn | Ballot | Interjection] = [
        *debate.transcript,
        *separate_ballots(debate),
        *debate.interjections,
    ]
    for entry in sorted(entries, key=lambda entry: entry.seq):
        if isinstance(entry, Interjection):
            yield entry.author or done_by(debate, entry), "interjection", entry.text
        elif isinstance(entry, Turn):
            speaker = f"{entry.index}. {entry.seat}{labels.get(entry.seat, '')}"
            note = "cut short" if entry.truncated else ""
            for redaction in erasures_of(debate, entry.seq) if entry.erased else ():
                note = f"erased at event {redaction.seq}"
            yield speaker, notes_on(entry, note), entry.content
        else:
            words = ballot_words(entry)
            note = "unreadable, so a rejection" if entry.unreadable else ""
            yield entry.seat + labels.get(entry.seat, ""), notes_on(entry, note), words


def model_of(entry: Turn | Ballot) -> str | None:
    return entry.model and entry.model + (" (claimed)" if entry.claimed else "")


def done_by(debate: DebateView, entry: Intervention | Interjection) -> str:
    """A copy bears the name of whoever forked, who did not do what it says."""
    copied = debate.forked and entry.seq < debate.forked.seq
    return "someone in the origin" if copied else entry.actor.name


def redaction_line(redaction: Redaction) -> str:
    return f"{erased_in_words([part.what for part in redaction.parts])}: {redaction.reason}"


def erasures_of(debate: DebateView, seq: int) -> list[Redaction]:
    """The redactions that erased any of this event's words."""
    return [r for r in debate.redactions if any(part.seq == seq for part in r.parts)]


def notes_on(entry: Turn | Ballot, last: str) -> str:
    phase = entry.phase if entry.round == 1 else f"{entry.phase}, round {entry.round}"
    copied = "forked" if entry.origin is Origin.FORKED else ""
    fitted = "shown a shortened debate" if entry.left_out or entry.shortened else ""
    return DOT.join(filter(None, (phase, model_of(entry), copied, fitted, last)))


def ballot_words(ballot: Ballot) -> str:
    replies = (f"On a critique: {rebuttal}" for rebuttal in ballot.rebuttals)
    lines = [*replies, *ballot.reasons, *(f"Needs: {condition}" for condition in ballot.conditions)]
    return "\n".join([f"Vote: {ballot.vote}", *(f"- {line}" for line in lines)])


def misread_line(misread: Misread) -> str:
    then = f"counted as {misread.recorded}" if misread.recorded else "set aside as unclear"
    now = f"read it as {misread.today}" if misread.today else "find no plain vote in it"
    return f"{misread.seat}'s reply, event {misread.seq}, was {then}; today's rules would {now}."


def replayed_line(report: Report) -> str:
    return (
        f"{counted(report.events, 'event')}, {counted(report.ballots, 'ballot')} read again, "
        f"{counted(report.prompts, 'prompt')} proved"
    )


def unproved_line(report: Report) -> str:
    prompts = counted(report.unproved_prompts, "prompt")
    return f"Not proved: {prompts}, whose commitment is erased or withheld, or was never made."


def whose_turn(debate: DebateView | Receipt) -> str:
    if debate.next:
        return f"Next: {', '.join(debate.next.seats) or 'anyone'} ({debate.next.phase})."
    if debate.status is Status.ACTIVE:
        return f"The limit on {debate.limit_reached} is reached; the debate can still be closed."
    return f"The debate is {debate.status.replace('_', '-')}."


def event_detail(data: dict[str, Any]) -> str:
    parts = [data["step"]["phase"]] if "step" in data else []
    parts += ["opening"] if data.get("opening") else []
    for name in (name for name in _DETAILS if name in data):
        value = data[name]
        if isinstance(value, list):
            parts.append(", ".join(value) or "anyone")
        elif isinstance(value, dict):
            parts.append(" ".join(f"{key} {each}" for key, each in value.items()))
        else:
            parts.append(f"{name} {value}" if isinstance(value, int) else value)
    parts += [data["verdict"]] if data.get("verdict") in get_args(SignOffVerdict) else []
    parts += [counted(len(data["calls"]), "call")] if "calls" in data else []
    return DOT.join(parts)


def without_json(reply: str) -> str:
    """The words of a reply that is still arriving, on one line."""
    return " ".join(_JSON_MARKS.sub(" ", reply).split())
