"""A debate on the terminal: the answer, its conditions and the absent first, the detail after."""

from collections.abc import Iterator
from enum import Enum, auto

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from moothall.adapters.cli.output.terminal import console
from moothall.adapters.formats import outcomes, phrases
from moothall.adapters.formats.hanging import Hanging
from moothall.adapters.formats.markdown_terminal import Prose
from moothall.adapters.formats.oversight_phrases import owner_lines, signature_lines
from moothall.adapters.formats.phrases import DOT, counted
from moothall.adapters.formats.styled import (
    COLOURS,
    answer_and_findings,
    bullets,
    colour_of,
    listed,
    notices,
    ranked_answers,
    safe,
    section,
    verdict,
)
from moothall.adapters.formats.votes import vote_paths
from moothall.application.messages.views import DebateView, Decision, Failure
from moothall.domain.lifecycle import Status
from moothall.domain.values import DEFAULT_WORKSPACE


class Detail(Enum):
    ANSWER = auto()
    DECISION = auto()
    TRANSCRIPT = auto()


def print_debate(debate: DebateView, detail: Detail) -> None:
    parts: list[RenderableType] = [_headline(debate)]
    if decision := debate.decision:
        parts += answer_and_findings(debate, decision)
        parts += ranked_answers(debate, decision, openings=detail is not Detail.ANSWER)
    if detail is not Detail.ANSWER:
        parts += _grounds(debate, decision) if decision else ()
        parts += _seats(debate)
        parts += _transcript(debate) if detail is Detail.TRANSCRIPT else ()
        if facts := list(_facts(debate, detail)):
            parts.append(Text("\n".join(["", *facts]), "dim"))
    console().print(Group(*parts))


def _headline(debate: DebateView) -> Panel:
    decision = debate.decision
    lines: list[RenderableType] = [safe(debate.topic.strip(), "bold")]
    lines += _outcome(debate, decision) if decision else ()
    if notes := list(notices(debate)):
        lines += [Text(), *notes]
    place = [] if debate.workspace == DEFAULT_WORKSPACE else [f"in {debate.workspace}"]
    title = safe(DOT.join([debate.protocol, debate.id, debate.status, *place]))
    colour = colour_of(decision) if decision else "dim"
    return Panel(Group(*lines), title=title, title_align="left", border_style=colour)


def _outcome(debate: DebateView, decision: Decision) -> Iterator[RenderableType]:
    """A speaker's words are never at the margin, where they could pass for our headings."""
    if decision.answer:
        answer = Prose(decision.answer, "bold")
        yield from (Text(), Hanging("\u258c ", answer, colour_of(decision), repeated=True))
    yield from (Text(), verdict(debate, decision))
    if motion := outcomes.motion_not_adopted(debate, decision):
        yield Hanging("Motion: ", Prose(motion))
    yield from listed("Conditions", decision.conditions, prose=True)
    last = _last_failures(debate)
    silent = [f"{seat}: cast no vote" for seat in decision.absent if seat not in last]
    yield from listed("Absent", [*map(phrases.failure_line, last.values()), *silent])
    if summary := outcomes.summary_after_answer(decision):
        yield section("Summary", Prose(summary))


def _last_failures(debate: DebateView) -> dict[str, Failure]:
    """Those that the headline shows: one for each seat."""
    return {failure.seat: failure for failure in debate.failures} if debate.decision else {}


def _grounds(debate: DebateView, decision: Decision) -> Iterator[RenderableType]:
    yield from listed("Sign-off", signature_lines(decision))
    if executive := decision.executive:
        yield from listed("Why", executive.why, prose=True)
        yield from listed("Next steps", decision.actions, numbered=True, prose=True)
        yield from listed("Risks", decision.risks, prose=True)
        yield from listed("Tradeoffs", decision.tradeoffs, prose=True)
        if executive.stop_go_criteria:
            yield section("Stop or go", Prose(executive.stop_go_criteria))
    for heading, items in outcomes.further_lists(decision):
        yield from listed(heading, items, prose=True)
    if decision.votes or decision.absent:
        yield section("Votes", _votes(debate, decision))
    dissent = map(phrases.dissent_line, decision.minority_report)
    yield from listed(outcomes.dissent_heading(decision), dissent, prose=True)


def _votes(debate: DebateView, decision: Decision) -> Table:
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    models = {seat.name: seat.model or "by hand" for seat in debate.seats}
    for path in vote_paths(debate, decision):
        vote = path.final or "absent"
        was = safe(f" (was {path.opening})" if path.changed else "", "dim")
        cell = Text.assemble(safe(vote, COLOURS.get(vote, "")), was)
        table.add_row(safe(path.seat), cell, safe(models[path.seat], "dim"))
    return table


def _seats(debate: DebateView) -> Iterator[RenderableType]:
    yield from listed("Seats", owner_lines(debate))
    if not debate.pause:  # the pause is explained by them
        shown = _last_failures(debate)
        others = (each for each in debate.failures if each is not shown.get(each.seat))
        yield from listed(
            "Earlier absences" if shown else "Absences", map(phrases.failure_line, others)
        )
    yield from listed("Fallbacks", phrases.fallback_lines(debate))


def _transcript(debate: DebateView) -> Iterator[RenderableType]:
    yield from listed("Options", debate.options)
    if debate.standing_votes and not debate.decision:
        votes = [f"{seat}: {vote}" for seat, vote in debate.standing_votes.items()]
        yield section(
            "Votes so far", bullets([*votes, *(f"{s}: awaited" for s in debate.awaiting)])
        )
    for speaker, notes, words in phrases.spoken(debate):
        yield section(speaker, Prose(words), notes)
    erased = (
        f"Event {r.seq}, {phrases.done_by(debate, r)} {phrases.redaction_line(r)}"
        for r in debate.redactions
    )
    yield from listed("Redactions", erased)


def _facts(debate: DebateView, detail: Detail) -> Iterator[str]:
    if debate.decision and debate.decision.executive:
        by_chair = debate.decision.worded_by == "chair"
        wording = (
            "the chair worded the record" if by_chair else "assembled the record from the turns"
        )
        yield f"Code counted the votes{';' if by_chair else ' and'} {wording}."
    usage = debate.usage
    if spent := phrases.usage_line(usage):
        yield spent
    if usage.abandoned_calls:
        yield f"{counted(usage.abandoned_calls, 'call')} abandoned, which may be billed."
    if detail is Detail.TRANSCRIPT and debate.status is not Status.ACTIVE:
        yield f"{counted(debate.version, 'event')}, head {debate.head[:16]}"
