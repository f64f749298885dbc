"""A debate as Markdown: the whole of it, or its decision as an architecture decision record."""

from collections.abc import Iterable, Iterator

from moothall.adapters.formats import outcomes
from moothall.adapters.formats.markdown_text import bullet, code_block, inline, quote, unchanged
from moothall.adapters.formats.oversight_phrases import (
    oversight_notices,
    owner_lines,
    sign_off_notice,
    signature_lines,
)
from moothall.adapters.formats.phrases import (
    OFFLINE_NOTICE,
    assessment,
    cut_notice,
    dissent_line,
    failure_line,
    imported_notice,
    link_notices,
    spoken,
)
from moothall.application.messages.views import DebateView, Decision
from moothall.domain.errors import Refused
from moothall.domain.review.files import UNNAMED
from moothall.domain.values import DEFAULT_WORKSPACE


def to_markdown(debate: DebateView) -> str:
    facts = [f"Debate: {debate.id}", f"Protocol: {debate.protocol}", f"Status: {debate.status}"]
    facts += [] if debate.workspace == DEFAULT_WORKSPACE else [f"Workspace: {debate.workspace}"]
    facts += owner_lines(debate)
    blocks = [f"# {inline(debate.title)}", _bullets(facts), *_notices(debate), *_question(debate)]
    if debate.decision:
        blocks += [*_decision(debate, debate.decision), *_consequences(debate.decision)]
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
            *_decision(debate, decision),
            *(_consequences(decision) or _arguments(debate, decision)),
            *_provenance(debate),
        ]
    )


def _adr_status(debate: DebateView, decision: Decision) -> str:
    if debate.deleted or decision.withdrawn:
        return "Deleted" if debate.deleted else "Withdrawn"
    if debate.superseded_by:
        return "Superseded"
    status = _status_as_decided(decision)
    if debate.sign_off in (None, "approved") or status.startswith("Proposed"):
        return status
    if debate.sign_off == "pending":
        return "Proposed (not signed off)"
    # Rejecting a decision against a proposal does not reject the proposal.
    return "Rejected (at sign-off)" if status == "Accepted" else "Proposed (not signed off)"


def _status_as_decided(decision: Decision) -> str:
    if not decision.tally:
        return "Rejected" if decision.rejects else "Accepted"
    if not decision.majority or (decision.on_motion and decision.outcome == "stop"):
        return "Proposed (the vote did not decide it)"
    by_outcome = {"stop": "Rejected", "iterate": "Proposed (more work is needed)"}
    return by_outcome.get(decision.outcome or "", "Accepted") if decision.motion else "Accepted"


def _notices(debate: DebateView) -> Iterator[str]:
    if signed := sign_off_notice(debate):
        yield f"**{inline(signed)}**"
    yield from map(inline, oversight_notices(debate))
    if debate.offline:
        yield f"**{OFFLINE_NOTICE}**"
    if debate.imported:
        yield f"**{inline(imported_notice(debate.imported))}**"
    if closed := debate.force_close:
        yield f"**Force-closed** by {inline(closed.actor.name)}: {inline(closed.reason)}"
    yield from (f"{words} the debate `{stream}`." for words, stream in link_notices(debate))
    if assessed := assessment(debate):
        yield inline(assessed)
    if cut := cut_notice(debate):
        yield f"**{inline(cut)}**"


def _question(debate: DebateView, heading: str = "## Question") -> Iterator[str]:
    yield from (heading, quote(debate.topic))
    yield from _listed("Goals:", debate.goals)
    yield from _listed("Constraints:", debate.constraints)
    yield from _listed("Options:", debate.options)
    yield from _listed("Background:", (d.name or UNNAMED for d in debate.context))


def _decision(debate: DebateView, decision: Decision) -> Iterator[str]:
    yield "## Decision"
    if decision.answer:
        yield quote(decision.answer)
    if decision.tally:
        yield f"**{inline(outcomes.headline(decision))}**: {inline(outcomes.tally_line(decision))}"
    if motion := outcomes.motion_not_adopted(debate, decision):
        yield from ("Motion:", quote(motion))
    yield from _listed("Conditions:", decision.conditions)
    if summary := outcomes.summary_after_answer(decision):
        yield quote(summary)
    if decision.rationale:
        yield _paragraph(decision.rationale)
    if whole := outcomes.whole_answer(decision):
        yield f"### {outcomes.whole_answer_heading(decision)}"
        yield from _tied_answers(debate, decision) or [unchanged(whole)]
    for heading, findings in outcomes.finding_groups(decision):
        yield f"### {heading}"
        for finding in findings:
            yield f"#### {inline(outcomes.finding_line(finding))}"
            yield from (code_block(finding.quote), _paragraph(outcomes.finding_words(finding)))
    for heading, items in outcomes.further_lists(decision):
        yield from _listed(f"### {heading}", items)
    was = {change.seat: f" (was {change.opening})" for change in decision.changed_votes}
    votes = [f"{seat}: {vote}{was.get(seat, '')}" for seat, vote in decision.votes.items()]
    yield from _listed("### Votes", [*votes, *(f"{seat}: absent" for seat in decision.absent)])
    dissent = map(dissent_line, decision.minority_report)
    yield from _listed(f"### {outcomes.dissent_heading(decision)}", dissent)
    yield from _listed("### Sign-off", signature_lines(decision))


def _tied_answers(debate: DebateView, decision: Decision) -> list[str]:
    """Each under a heading of ours, which one text of them all could not have."""
    tied = {each.turn for each in decision.answers if each.place == 1 and not decision.majority}
    turns = (turn for turn in debate.transcript if turn.index in tied)
    return [block for t in turns for block in (f"#### {inline(t.seat)}", unchanged(t.content))]


def _consequences(decision: Decision) -> list[str]:
    criteria = decision.executive and decision.executive.stop_go_criteria
    blocks = [
        *_listed("### Tradeoffs", decision.tradeoffs),
        *_listed("### Risks", decision.risks),
        *_listed("### Actions", decision.actions),
        *(["### Stop or go", _paragraph(criteria)] if criteria else []),
    ]
    return blocks and ["## Consequences", *blocks]


def _paragraph(text: str) -> str:
    return quote(text) if "\n" in text else inline(text)


def _arguments(debate: DebateView, decision: Decision) -> Iterator[str]:
    """The Consequences section when no risks are on record: each speaker's last turn."""
    yield "## Consequences"
    # Rival answers and reviewers' lists are no account of what follows from the decision.
    turns = [] if decision.method not in (None, "votes") else debate.transcript
    last = {turn.seat: turn.content for turn in turns if turn.content != decision.synthesis}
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
    return "\n".join(map(bullet, items))


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"
