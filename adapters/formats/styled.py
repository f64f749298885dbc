"""Parts of a debate rendered with Rich. Debate text is never read as escapes or markup."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from moothall.adapters.formats import outcomes, phrases
from moothall.adapters.formats.finding_lines import FindingLines, ShownLine
from moothall.adapters.formats.hanging import Hanging
from moothall.adapters.formats.markdown_terminal import Prose
from moothall.adapters.formats.oversight_phrases import oversight_notices, sign_off_notice
from moothall.adapters.formats.printable import visible
from moothall.application.messages.views import DebateView, Decision, ReviewFinding
from moothall.domain.events.fields import PauseCause
from moothall.domain.lifecycle import Status
from moothall.domain.texts import cut_at_word

COLOURS = {
    **dict.fromkeys(("go", "support"), "green"),
    **dict.fromkeys(("iterate", "conditional", "no majority", "tie"), "yellow"),
    **dict.fromkeys(("stop", "oppose"), "red"),
}
_OPENING_CHARS = 400
_SEVERITIES = {"blocker": "red", "major": "yellow"}
_SIGN_OFF_COLOURS: dict[str | None, str] = {"approved": "green", "rejected": "red"}
_PAUSES = {
    PauseCause.NO_QUORUM: "too many seats are absent",
    PauseCause.INTERRUPTED: "the run was interrupted",
    PauseCause.ERROR: "the run met an internal error",
}


def safe(words: str, style: str = "") -> Text:
    return Text(visible(words), style=style)


def section(title: str, body: RenderableType, note: str = "") -> Group:
    heading = Text.assemble(
        "\n", safe(title, "bold cyan"), safe(f"  {note}" if note else "", "dim")
    )
    return Group(heading, Hanging("  ", body))


def bullets(items: Iterable[str], *, numbered: bool = False, prose: bool = False) -> Group:
    """Only `prose` is read as Markdown: a name or a path is shown as it is."""
    bodies = [Prose(item) if prose else safe(item) for item in items]
    digits = len(str(len(bodies)))
    return Group(
        *(
            Hanging(f"{number:>{digits}}. " if numbered else "\u2022 ", body)
            for number, body in enumerate(bodies, 1)
        )
    )


def listed(
    title: str, items: Iterable[str], *, numbered: bool = False, prose: bool = False
) -> Iterator[Group]:
    """A section of bullets, or nothing if there are none."""
    if items := list(items):
        yield section(title, bullets(items, numbered=numbered, prose=prose))


def colour_of(decision: Decision) -> str:
    return "dim" if decision.withdrawn else COLOURS.get(outcomes.headline(decision), "cyan")


def verdict(debate: DebateView, decision: Decision) -> Text:
    outcome = outcomes.headline(decision)
    shown = outcome if outcome in debate.options else outcome.upper()
    line = Text.assemble(safe(f" {shown} ", f"bold reverse {colour_of(decision)}"))
    if decision.tally:
        line.append(safe(f"  {outcomes.tally_line(decision)}"))
    if debate.deleted or decision.withdrawn:
        line.append("  DELETED" if debate.deleted else "  WITHDRAWN", "bold red")
    return line


def notices(debate: DebateView) -> Iterator[Text]:
    """What to keep in mind about it, such as that it is deleted, offline or superseded."""
    if debate.deleted:
        yield Text(phrases.DELETED_NOTICE, "bold red")
    if signed := sign_off_notice(debate):
        yield safe(signed, f"bold {_SIGN_OFF_COLOURS.get(debate.sign_off, 'yellow')}")
    yield from (safe(notice, "bold yellow") for notice in oversight_notices(debate))
    if debate.offline:
        yield Text(phrases.OFFLINE_NOTICE, "italic yellow")
    if debate.imported:
        yield safe(phrases.imported_notice(debate.imported), "italic yellow")
    if forked := debate.forked:
        yield safe(phrases.forked_notice(forked.origin, forked.origin_seq), "italic")
    for words, stream in phrases.link_notices(debate):
        yield Text(
            f"{words} {stream}.", "bold yellow" if stream == debate.superseded_by else "italic"
        )
    if assessed := phrases.assessment(debate):
        yield safe(assessed, "italic")
    if cut := phrases.cut_notice(debate):
        yield safe(cut, "italic yellow")


def answer_and_findings(debate: DebateView, decision: Decision) -> Iterator[RenderableType]:
    if whole := outcomes.whole_answer(decision):
        yield section(outcomes.whole_answer_heading(decision), Prose(whole))
    lines = FindingLines(debate)
    for heading, findings in outcomes.finding_groups(decision):
        parts = [part for each in findings for part in (Text(), _finding(each, lines.of(each)))]
        yield section(heading, Group(*parts[1:]))


def _finding(finding: ReviewFinding, lines: Sequence[ShownLine]) -> Group:
    place = safe(outcomes.finding_line(finding), f"bold {_SEVERITIES.get(finding.severity, '')}")
    digits = max(len(line.number) for line in lines)
    code = (
        Hanging(
            f"{'>' if line.quoted else ' '} {line.number:>{digits}} \u2502 ",
            safe(line.text, "" if line.quoted else "dim"),
        )
        for line in lines
    )
    return Group(place, Hanging("  ", Prose(outcomes.finding_words(finding))), *code)


def ranked_answers(debate: DebateView, decision: Decision, *, openings: bool) -> Iterator[Group]:
    """A line for each answer to an open question and, with `openings`, how it begins."""
    parts = []
    for place, seat, notes, words in outcomes.ranked(debate, decision):
        name = Text.assemble(safe(seat, "bold"), safe(f"  {notes}" if notes else "", "dim"))
        opening = (
            [Hanging("  ", Prose(cut_at_word(words, _OPENING_CHARS)))] if openings and words else []
        )
        parts.append(Hanging(f"{place}. ", Group(name, *opening), ""))
    if parts:
        yield section("Answers by rank", Group(*parts))


def why_it_stopped(debate: DebateView) -> tuple[str, str] | None:
    """A sentence and its style, for a debate that was force-closed, exhausted or paused."""
    if closed := debate.force_close:
        return f"Force-closed by {closed.actor.name}: {closed.reason}", "bold red"
    if debate.status is Status.EXHAUSTED:
        spent = f"the limit on {debate.limit_reached} ran out"
        return f"Exhausted with no outcome: {spent}.", "bold yellow"
    if pause := debate.pause:
        absent = f" ({', '.join(pause.absent)})" if pause.absent else ""
        return f"Paused with no outcome: {_PAUSES[pause.cause]}{absent}.", "bold yellow"
    return None
