"""A debate as Markdown: the whole of it, or its decision as an architecture decision record."""

import re
from collections.abc import Iterable, Iterator

from moothall.adapters.formats.phrases import (
    OFFLINE_NOTICE,
    dissent_line,
    failure_line,
    imported_notice,
    spoken,
    tally_line,
)
from moothall.adapters.formats.printable import UNPRINTABLE
from moothall.application.messages.views import DebateView, Decision
from moothall.domain.errors import Refused
from moothall.domain.lifecycle import Status

# HTML, entities, links and images; a backslash, which would undo the escape of any of them.
_ACTIVE = re.compile(r"[\\<\[]|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(\d*)([#>`~=|+*.)_-])")


def escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text)))


def inline(text: str) -> str:
    """On one line, and unable to open a block of its own."""
    return _BLOCK_START.sub(r"\1\\\2", escape(" ".join(text.split())))


def quote(text: str) -> str:
    """Lists and emphasis survive, but nothing in it can reach outside the quotation."""
    return "\n".join(f"> {line}".rstrip() for line in escape(text.strip()).split("\n"))


def to_markdown(debate: DebateView) -> str:
    facts = [f"Debate: {debate.id}", f"Protocol: {debate.protocol}", f"Status: {debate.status}"]
    blocks = [f"# {inline(debate.title)}", _bullets(facts), *_notices(debate), *_question(debate)]
    if debate.decision:
        blocks += [*_decision(debate.decision), *_consequences(debate.decision)]
    blocks += _listed("## Absences", map(failure_line, debate.failures))
    blocks.append("## Transcript")
    for speaker, notes, words in spoken(debate):
        blocks += [f"### {inline(speaker)}", inline(notes), quote(words)]
    return _document([*blocks, *_provenance(debate)])


def to_adr(debate: DebateView, title_prefix: str = "") -> str:
    decision = debate.decision
    if decision is None:
        raise Refused(f"The debate is {debate.status}, with no decision to write an ADR from.")
    return _document(
        [
            f"# {title_prefix}{inline(debate.title)}",
            f"Date: {decision.decided_at[:10]}",
            "## Status",
            _adr_status(debate, decision),
            *_notices(debate),
            *_question(debate, "## Context"),
            *_decision(decision),
            *(_consequences(decision) or _arguments(debate)),
            *_provenance(debate),
        ]
    )


def _adr_status(debate: DebateView, decision: Decision) -> str:
    if decision.withdrawn:
        return "Withdrawn"
    if debate.status is Status.STALEMATE or (decision.tally and decision.outcome is None):
        return "Proposed (the vote did not decide it)"
    on_motion = {"stop": "Rejected", "iterate": "Proposed (more work is needed)"}
    return on_motion.get(decision.outcome or "", "Accepted") if decision.motion else "Accepted"


def _notices(debate: DebateView) -> Iterator[str]:
    if debate.offline:
        yield f"**{OFFLINE_NOTICE}**"
    if debate.imported:
        yield f"**{inline(imported_notice(debate.imported))}**"
    if closed := debate.force_close:
        yield f"**Force-closed** by {inline(closed.actor.name)}: {inline(closed.reason)}"


def _question(debate: DebateView, heading: str = "## Question") -> Iterator[str]:
    yield from (heading, quote(debate.topic))
    yield from _listed("Goals:", debate.goals)
    yield from _listed("Constraints:", debate.constraints)
    yield from _listed("Options:", debate.options)
    yield from _listed("Background:", (d.name or "(unnamed text)" for d in debate.context))


def _decision(decision: Decision) -> Iterator[str]:
    yield "## Decision"
    if decision.tally:
        yield f"**{inline(decision.outcome or 'No outcome')}**: {inline(tally_line(decision))}"
    if decision.motion not in (None, decision.summary):
        yield f"Motion: {inline(decision.motion or '')}"
    yield quote(decision.summary)
    if decision.rationale:
        yield inline(decision.rationale)
    was = {change.seat: f" (was {change.opening})" for change in decision.changed_votes}
    votes = [f"{seat}: {vote}{was.get(seat, '')}" for seat, vote in decision.votes.items()]
    yield from _listed("### Votes", [*votes, *(f"{seat}: absent" for seat in decision.absent)])
    yield from _listed("### Minority report", map(dissent_line, decision.minority_report))


def _consequences(decision: Decision) -> list[str]:
    if decision.executive is None:
        return []
    return [
        "## Consequences",
        *_listed("### Tradeoffs", decision.tradeoffs),
        *_listed("### Risks", decision.risks),
        *_listed("### Actions", decision.actions),
        "### Stop or go",
        inline(decision.executive.stop_go_criteria),
    ]


def _arguments(debate: DebateView) -> Iterator[str]:
    """The Consequences section when no risks are on record: each speaker's last turn."""
    yield "## Consequences"
    synthesis = debate.decision and debate.decision.synthesis
    last = {turn.seat: turn.content for turn in debate.transcript if turn.content != synthesis}
    for seat, words in last.items():
        yield from (f"### As {inline(seat)} saw them", quote(words))
    if not last:
        yield "None were recorded."


def _provenance(debate: DebateView) -> Iterator[str]:
    yield "## References"
    yield (
        f"Moothall debate `{debate.id}`: {debate.version} events, the last with the hash "
        f"`{debate.head}`. Check it with `moothall verify {debate.id}`."
    )


def _listed(heading: str, items: Iterable[str]) -> list[str]:
    bullets = _bullets(items)
    return [heading, bullets] if bullets else []


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {inline(item)}" for item in items)


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"
