"""Finding where a quotation is in the context. Only white space and marks around it may differ."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, islice
from typing import NamedTuple

from moothall.domain.review.files import File, Line, files_in, without_colours

_FEWEST_CHARS = 4  # fewer are found anywhere, so they must be a whole line
_MOST_OCCURRENCES = 1000
_WRAPPINGS = (
    re.compile(r"\A(?:```\w*+\n|`++)|(?<!`)`++\Z"),
    re.compile(r'\A["\u201c]|["\u201d]\Z'),
    re.compile(r"\A(?:\.{3}|\u2026)|(?:\.{3}|\u2026)\Z"),
    re.compile(r"^[ \t]*+\d{1,9}+ ?[:|]", re.MULTILINE),  # line numbers
    re.compile(r"^[ \t]*+[-+]", re.MULTILINE),
)


class Place(NamedTuple):
    within: tuple[int, int]
    path: str
    line: int
    last_line: int


class _Flat:
    """Lines run together with single spaces, and the number of the line at each offset."""

    def __init__(self, lines: Sequence[Line], *, marked: bool = False) -> None:
        texts = ((n, _squeezed(mark * marked + text)) for n, mark, text in lines)
        kept = [(number, text) for number, text in texts if text]
        self._numbers, self._texts = [n for n, _ in kept], [text for _, text in kept]
        self._starts = [0, *accumulate(len(text) + 1 for text in self._texts)]
        self._text = " ".join(self._texts)

    def spans(self, quote: str) -> Iterator[tuple[int, int]]:
        at = -1
        while (at := self._text.find(quote, at + 1)) >= 0:
            first, last = (bisect_right(self._starts, i) - 1 for i in (at, at + len(quote) - 1))
            if len(quote) >= _FEWEST_CHARS or self._texts[first] == quote:
                yield self._numbers[first], self._numbers[last]


class Material:
    """The context's documents, as names and bodies. Each is taken apart once, when it is needed."""

    def __init__(self, documents: Sequence[tuple[str, str]]) -> None:
        self._documents = [(name, without_colours(body)) for name, body in documents]
        self._files, self._views = cache(self._files_of), cache(self._views_of)

    def find(self, quote: str, path: str, line: int | None) -> Place | None:
        """In the file that was named if it is there, and then nearest to the line that was."""
        forms = dict.fromkeys(filter(None, map(_squeezed, _ever_barer(quote))))
        return next(filter(None, (self._find(form, path, line) for form in forms)), None)

    def _find(self, wanted: str, path: str, line: int | None) -> Place | None:
        rarest = max(wanted.split(), key=len).lstrip("+-")
        places = [
            Place((document, index), file.path, *span)
            for document, (_, body) in enumerate(self._documents)
            if rarest in body
            for index, file in enumerate(self._files(document))
            for span in self._spans(document, index, wanted)
        ]
        return min(
            places,
            key=lambda place: (not _same_path(place.path, path), abs(place.line - (line or 1))),
            default=None,
        )

    def _spans(self, document: int, index: int, quote: str) -> list[tuple[int, int]]:
        found = (
            list(islice(v.spans(quote), _MOST_OCCURRENCES)) for v in self._views(document, index)
        )
        return next(filter(None, found), [])

    def _files_of(self, document: int) -> list[File]:
        return files_in(*self._documents[document])

    def _views_of(self, document: int, index: int) -> list[_Flat]:
        """A diff's new text, its old text, and its own lines with and without their marks."""
        lines = self._files(document)[index].lines
        if not any(line.mark for line in lines):
            return [_Flat(lines)]
        new, old = ([line for line in lines if line.mark in marks] for marks in (" +", " -"))
        changes = [line for line in lines if line.mark != "@"]
        return [_Flat(new), _Flat(old), _Flat(changes, marked=True), _Flat(lines)]


def _ever_barer(quote: str) -> Iterator[str]:
    """As it was given, and then without each thing that models put around a quotation."""
    yield (quote := without_colours(quote))
    for wrapping in _WRAPPINGS:
        yield (quote := wrapping.sub("", quote.strip()))


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _same_path(one: str, other: str) -> bool:
    shorter, longer = sorted(
        (f"/{path.strip()}".replace("\\", "/") for path in (one, other)), key=len
    )
    return longer.endswith(shorter)
