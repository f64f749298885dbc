"""What is written on GitHub: a turn's comment, and a decision's file and pull request."""

import re

from moothall.adapters.formats.markdown import to_adr
from moothall.adapters.formats.markdown_text import inline, quote
from moothall.adapters.formats.phrases import DOT, OFFLINE_NOTICE, notes_on
from moothall.application.messages.views import DebateView, Turn
from moothall.application.ports.github import AdrPages
from moothall.domain.github.adr import Adr, label
from moothall.domain.parsing.cognition_checks import OWN
from moothall.domain.texts import shorten

MAX_TITLE_CHARS = 256
# GitHub takes 65,536 characters; the rest is room for the heading, footer and marker.
MAX_QUOTED_CHARS = 63_000

# An @ that may begin a mention, which that of an address cannot; and an HTML comment's opening.
_LIVE = re.compile(r"(?<![A-Za-z0-9])@(?!\u200b)|<(?=!--)")


class GitHubWording:
    def comment(self, debate: DebateView, turn: Turn) -> str:
        manner = turn.cognition or OWN.get(turn.seat.casefold())
        place = f"Turn {turn.index + 1}/{debate.limits.turns}"
        blocks = [
            f"## {inline(turn.seat)}" + (f" ({manner})" if manner else ""),
            inline(place + DOT + notes_on(turn, "cut short" if turn.truncated else "")),
            *([f"**{OFFLINE_NOTICE}**"] if turn.offline else []),
            "*[REDACTED]*" if turn.erased else _fitted(turn.content),
            f"Moothall debate `{debate.id}`",
        ]
        return _marked("\n\n".join(blocks), _marker(debate, turn))

    def adr(self, debate: DebateView, adr: Adr, discussed: str | None) -> AdrPages:
        prefix, marker = f"{label(adr.number)}: ", _marker(debate, None)
        source = f"\nDiscussed in {inline(discussed)}.\n" if discussed else ""
        summary = f"Records the decision of Moothall debate `{debate.id}` in {inline(adr.path)}.\n"
        return AdrPages(
            file=_marked(to_adr(debate, prefix) + source, marker) + "\n",
            title=shorten(_defused(prefix + debate.topic), MAX_TITLE_CHARS),
            description=_marked(summary + source, marker),
        )

    def is_marked(self, body: str, debate: DebateView, turn: Turn | None = None) -> bool:
        return body.rstrip().rpartition("\n")[2] == _marker(debate, turn)


def _marker(debate: DebateView, turn: Turn | None) -> str:
    return f"<!-- moothall {debate.stream} {f'turn {turn.index}' if turn else 'adr'} -->"


def _marked(text: str, marker: str) -> str:
    return f"{_defused(text).rstrip()}\n\n{marker}"


def _defused(text: str) -> str:
    """Break mentions and HTML comments with a zero-width space, which works inside code too."""
    return _LIVE.sub("\\g<0>\u200b", text)


def _fitted(text: str) -> str:
    """Quoted, and cut to GitHub's limit in UTF-16 units, the strictest reading of a character."""
    kept = text
    while True:  # it is cut before it is quoted, or a cut could undo an escape
        quoted = _defused(quote(kept))
        if (units := len(quoted.encode("utf-16-le")) // 2) <= MAX_QUOTED_CHARS:
            break
        kept = kept[: len(kept) * MAX_QUOTED_CHARS // units]
    note = "\n\n*Cut to fit GitHub's limit; the debate's record has the whole turn.*"
    return quoted if kept == text else quoted + note
