"""The lines of the context that a review's finding is about, for showing beside it."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from moothall.application.messages.views import DebateView, ReviewFinding
from moothall.domain.review.files import UNNAMED, Line, files_in
from moothall.domain.review.quotations import Material, Place
from moothall.domain.texts import cut_at_word

_AROUND = 2
_LINE_CHARS = 400


class ShownLine(NamedTuple):
    number: str
    """Empty for a line that a diff removes, and for a quotation with no place."""
    text: str
    """In a diff, with its "+", "-" or space."""
    quoted: bool


class FindingLines:
    def __init__(self, debate: DebateView) -> None:
        documents = [(each.name or UNNAMED, each.text) for each in debate.context]
        self._material = Material(documents)
        self._files = cache(lambda document: files_in(*documents[document]))

    def of(self, finding: ReviewFinding) -> list[ShownLine]:
        """With two more on each side. Only its quotation, if its lines are gone or very long."""
        placed = self._placed(finding) if finding.number else []
        return placed or [ShownLine("", line, True) for line in finding.quote.split("\n")]

    def _placed(self, finding: ReviewFinding) -> list[ShownLine]:
        place = self._material.find(finding.quote, finding.file, finding.line)
        if place is None or (place.path, place.line) != (finding.file, finding.line):
            return []  # after an erasure, the same words may be found somewhere else
        document, file = place.within
        lines = self._files(document)[file].lines
        quoted = _quoted(lines, place, finding.quote)
        if not quoted or any(len(lines[at].text) > _LINE_CHARS for at in quoted):
            return []
        first, last = quoted[0], quoted[-1]
        start = first - _within_hunk(lines[max(first - _AROUND, 0) : first][::-1])
        end = last + _within_hunk(lines[last + 1 : last + 1 + _AROUND])
        return [_shown(lines[at], at in quoted) for at in range(start, end + 1)]


def _quoted(lines: Sequence[Line], place: Place, quote: str) -> list[int]:
    """A removed line shares a number with the one that took its place, so its words decide."""
    span = [at for at, line in enumerate(lines) if place.line <= line.number <= place.last_line]
    wanted = "".join(quote.split())
    texts = {at: "".join(lines[at].text.split()) for at in span}
    holding = [at for at in span if wanted in texts[at]]
    removed = [at for at in span if lines[at].mark == "-"]
    if holding and place.line == place.last_line:
        return [at for at in holding if at not in removed] or holding
    kept = [at for at in span if lines[at].mark not in ("-", "@")]
    gone = [at for at in removed if texts[at] and texts[at] in wanted]
    return sorted(gone + [at for at in kept if not gone or texts[at] in wanted])


def _within_hunk(lines: Sequence[Line]) -> int:
    """How many of them, from the first, are worth showing."""
    near = list(takewhile(lambda line: line.mark != "@", lines))
    return max((n for n, line in enumerate(near, 1) if line.text.strip()), default=0)


def _shown(line: Line, quoted: bool) -> ShownLine:
    number = "" if line.mark in ("-", "@") else str(line.number)
    text = line.mark.strip("@") + cut_at_word(line.text.rstrip(), _LINE_CHARS)
    return ShownLine(number, text, quoted)
