"""A debate on the terminal: the decision first, the detail after."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from moothall.adapters.cli.output.terminal import console
from moothall.adapters.formats import outcomes, phrases
from moothall.adapters.formats.oversight_phrases import owner_lines, signature_lines
from moothall.adapters.formats.phrases import DOT, counted
from moothall.adapters.formats.styled import (
    COLOURS,
    answer_and_findings,
    bullets,
    colour_of,
    listed,
    notices,
    safe,
    section,
    verdict,
)
from moothall.application.messages.views import DebateView, Decision
from moothall.domain.lifecycle import Status
from moothall.domain.values import DEFAULT_WORKSPACE


def print_debate(debate: DebateView, *, transcript: bool) -> None:
    parts: list[RenderableType] = [_headline(debate)]
    if debate.decision:
        parts += _decision(debate, debate.decision)
    parts += listed("Seats", owner_lines(debate))
    if debate.failures and not debate.pause:
        parts.append(section("Absences", bullets(map(phrases.failure_line, debate.failures))))
    if fallbacks := phrases.fallback_lines(debate):
        parts.append(section("Fallbacks", bullets(fallbacks)))
    if transcript:
        parts += _transcript(debate)
    console().print(Group(*parts, _footer(debate, transcript)))


def _headline(debate: DebateView) -> Panel:
    decision = debate.decision
    lines: list[RenderableType] = [safe(debate.topic.strip(), "bold")]
    colour = "dim"
    if decision:
        colour = colour_of(decision)
        if decision.answer:
            lines += [Text(), safe(decision.answer, f"bold {colour}")]
        if motion := outcomes.motion_not_adopted(debate, decision):
            lines.append(safe(f"Motion: {motion}"))
        lines += [Text(), verdict(debate, decision), *listed("Conditions", decision.conditions)]
        if summary := outcomes.summary_after_answer(decision):
            lines += [Text(), safe(summary)]
    for notice in notices(debate):
        lines += [Text(), notice]
    place = [] if debate.workspace == DEFAULT_WORKSPACE else [f"in {debate.workspace}"]
    title = safe(DOT.join([debate.protocol, debate.id, debate.status, *place]))
    return Panel(
        Group(*lines), title=title, title_align="left", border_style=colour, padding=(1, 2)
    )


def _decision(debate: DebateView, decision: Decision) -> Iterator[RenderableType]:
    yield from listed("Sign-off", signature_lines(decision))
    yield from answer_and_findings(decision)
    if executive := decision.executive:
        yield from listed("Why", executive.why)
        yield from listed("Next steps", decision.actions, numbered=True)
        yield from listed("Risks", decision.risks)
        yield from listed("Tradeoffs", decision.tradeoffs)
        if executive.stop_go_criteria:
            yield section("Stop or go", safe(executive.stop_go_criteria))
    for heading, items in outcomes.further_lists(decision):
        yield from listed(heading, items)
    if decision.votes or decision.absent:
        yield section("Votes", _votes(debate, decision))
    dissent = map(phrases.dissent_line, decision.minority_report)
    yield from listed(outcomes.dissent_heading(decision), dissent)


def _votes(debate: DebateView, decision: Decision) -> Table:
    table = Table.grid(padding=(0, 2))
    was = {change.seat: change.opening for change in decision.changed_votes}
    for seat in debate.seats:
        if seat.name in decision.votes or seat.name in decision.absent:
            vote = decision.votes.get(seat.name, "absent")
            cell = Text.assemble(safe(vote, COLOURS.get(vote, "")))
            if seat.name in was:
                cell.append(safe(f" (was {was[seat.name]})", "dim"))
            table.add_row(safe(seat.name), cell, safe(seat.model or "by hand", "dim"))
    return table


def _transcript(debate: DebateView) -> Iterator[RenderableType]:
    if debate.options:
        yield section("Options", bullets(debate.options))
    if debate.standing_votes and not debate.decision:
        votes = [f"{seat}: {vote}" for seat, vote in debate.standing_votes.items()]
        yield section(
            "Votes so far", bullets([*votes, *(f"{s}: awaited" for s in debate.awaiting)])
        )
    for speaker, notes, words in phrases.spoken(debate):
        yield section(speaker, safe(words), notes)
    if debate.redactions:
        erased = (
            f"Event {r.seq}, {phrases.done_by(debate, r)} {phrases.redaction_line(r)}"
            for r in debate.redactions
        )
        yield section("Redactions", bullets(erased))


def _footer(debate: DebateView, transcript: bool) -> Text:
    lines = [""]
    if debate.decision and debate.decision.executive:
        by_chair = debate.decision.worded_by == "chair"
        wording = (
            "the chair worded the record" if by_chair else "assembled the record from the turns"
        )
        lines.append(f"Code counted the votes{';' if by_chair else ' and'} {wording}.")
    usage = debate.usage
    if spent := phrases.usage_line(usage):
        lines.append(spent)
    if usage.abandoned_calls:
        lines.append(f"{counted(usage.abandoned_calls, 'call')} abandoned, which may be billed.")
    if not transcript:
        lines.append(f"Transcript: moothall show {debate.id}    Check: moothall verify {debate.id}")
    elif debate.status is not Status.ACTIVE:
        lines.append(f"{counted(debate.version, 'event')}, head {debate.head[:16]}")
    return Text("\n".join(lines), "dim")
