"""A debate on the terminal: the decision first, the detail after."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from moothall.adapters.cli.terminal import console, safe
from moothall.adapters.formats import phrases
from moothall.adapters.formats.phrases import DOT, OFFLINE_NOTICE, counted
from moothall.application.views import DebateView, Decision
from moothall.domain.lifecycle import Status

_COLOURS = {
    **dict.fromkeys(("go", "support"), "green"),
    **dict.fromkeys(("iterate", "conditional"), "yellow"),
    **dict.fromkeys(("stop", "oppose"), "red"),
}


def print_debate(debate: DebateView, *, transcript: bool) -> None:
    parts: list[RenderableType] = [_headline(debate)]
    if debate.decision:
        parts += _decision(debate, debate.decision)
    if debate.failures and not debate.pause:
        parts.append(_section("Absences", _bullets(map(phrases.failure_line, debate.failures))))
    if fallbacks := [change for change in debate.reassignments if change.by == "fallback"]:
        parts.append(_section("Fallbacks", _bullets(map(phrases.fallback_line, fallbacks))))
    if transcript:
        parts += _transcript(debate)
    console().print(Group(*parts, _footer(debate, transcript)))


def _headline(debate: DebateView) -> Panel:
    decision = debate.decision
    lines: list[RenderableType] = [safe(debate.topic.strip(), "bold")]
    colour = "dim"
    if decision:
        colour = "dim" if decision.withdrawn else _COLOURS.get(decision.outcome or "", "cyan")
        if decision.motion not in (None, debate.topic, decision.synthesis):
            lines.append(safe(f"Motion: {decision.motion}"))
        lines += [Text(), _verdict(debate, decision, colour)]
        if decision.summary:
            lines += [Text(), safe(decision.summary)]
    if debate.offline:
        lines += [Text(), Text(OFFLINE_NOTICE, "italic yellow")]
    if debate.imported:
        lines += [Text(), safe(phrases.imported_notice(debate.imported), "italic yellow")]
    if forked := debate.forked:
        lines += [Text(), safe(phrases.forked_notice(forked.origin, forked.origin_seq), "italic")]
    title = safe(DOT.join([debate.protocol, debate.id, debate.status]))
    return Panel(
        Group(*lines), title=title, title_align="left", border_style=colour, padding=(1, 2)
    )


def _verdict(debate: DebateView, decision: Decision, colour: str) -> Text:
    outcome = decision.outcome or ("no outcome" if decision.tally else "synthesis")
    shown = outcome if outcome in debate.options else outcome.upper()
    verdict = safe(f" {shown} ", f"bold reverse {colour}")
    line = Text.assemble(verdict)
    if decision.tally:
        line.append(safe(f"  {phrases.tally_line(decision)}"))
    if decision.withdrawn:
        line.append("  WITHDRAWN", "bold red")
    return line


def _decision(debate: DebateView, decision: Decision) -> Iterator[RenderableType]:
    if executive := decision.executive:
        yield _section("Why", _bullets(executive.why))
        yield _section("Next steps", _bullets(decision.actions, numbered=True))
        yield _section("Risks", _bullets(decision.risks))
        yield _section("Tradeoffs", _bullets(decision.tradeoffs))
        yield _section("Stop or go", safe(executive.stop_go_criteria))
    if decision.tally:
        yield _section("Votes", _votes(debate, decision))
    if decision.minority_report:
        dissent = map(phrases.dissent_line, decision.minority_report)
        yield _section("Minority report", _bullets(dissent))


def _votes(debate: DebateView, decision: Decision) -> Table:
    table = Table.grid(padding=(0, 2))
    was = {change.seat: change.opening for change in decision.changed_votes}
    for seat in debate.seats:
        if seat.name in decision.votes or seat.name in decision.absent:
            vote = decision.votes.get(seat.name, "absent")
            cell = Text.assemble(safe(vote, _COLOURS.get(vote, "")))
            if seat.name in was:
                cell.append(safe(f" (was {was[seat.name]})", "dim"))
            table.add_row(safe(seat.name), cell, safe(seat.model or "by hand", "dim"))
    return table


def _transcript(debate: DebateView) -> Iterator[RenderableType]:
    if debate.options:
        yield _section("Options", _bullets(debate.options))
    if debate.standing_votes and not debate.decision:
        votes = [f"{seat}: {vote}" for seat, vote in debate.standing_votes.items()]
        yield _section(
            "Votes so far", _bullets([*votes, *(f"{s}: awaited" for s in debate.awaiting)])
        )
    for speaker, notes, words in phrases.spoken(debate):
        yield _section(speaker, safe(words), notes)
    if debate.redactions:
        erased = (
            f"{counted(len(r.erased), 'text')} erased by {r.actor.name}: {r.reason}"
            for r in debate.redactions
        )
        yield _section("Redactions", _bullets(erased))


def _footer(debate: DebateView, transcript: bool) -> Text:
    lines = [""]
    if debate.decision and debate.decision.executive:
        by_chair = debate.decision.worded_by == "chair"
        wording = (
            "the chair worded the record" if by_chair else "assembled the record from the turns"
        )
        lines.append(f"Code counted the votes{';' if by_chair else ' and'} {wording}.")
    usage = debate.usage
    if usage.input_tokens and usage.output_tokens:
        cost = "" if usage.cost is None else f", costing {usage.cost:.4f}"
        lines.append(f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out{cost}.")
    if not transcript:
        lines.append(f"Transcript: moothall show {debate.id}    Check: moothall verify {debate.id}")
    elif debate.status is not Status.ACTIVE:
        lines.append(f"{counted(debate.version, 'event')}, head {debate.head[:16]}")
    return Text("\n".join(lines), "dim")


def _section(title: str, body: RenderableType, note: str = "") -> Group:
    heading = Text.assemble(
        "\n", safe(title, "bold cyan"), safe(f"  {note}" if note else "", "dim")
    )
    return Group(heading, Padding(body, (0, 0, 0, 2), expand=False))


def _bullets(items: Iterable[str], *, numbered: bool = False) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for number, item in enumerate(items, 1):
        table.add_row(f"{number}." if numbered else "\u2022", safe(item))
    return table
