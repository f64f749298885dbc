"""Parsing users' and models' Markdown. HTML stays text, and no word is dropped."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

_SCHEMES = ("http://", "https://", "mailto:")
_MAX_BRACKETS, _MAX_CELLS = 2000, 10_000
_OPERAND = re.compile("[A-Za-z0-9]")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(_SCHEMES)


@cache
def parser() -> MarkdownIt:
    made = _Markdown("js-default", {"html": False, "breaks": True, "maxNesting": 20})
    # One long reference could be repeated thousands of times.
    return made.disable(["image", "reference"])


def parse(text: str, *, links: bool) -> list[Token] | None:
    """None if it should be shown as written: parsing it would take seconds, or lose words.

    Without `links`, a link becomes text, with its target after its label.
    """
    if text.count("[") > _MAX_BRACKETS or _cells_at_most(text) > _MAX_CELLS:
        return None
    tokens = parser().parse(text)
    # The parser drops what is nested too deeply, and the cells of a row that its head lacks.
    if sum(_letters(token.content + token.info) for token in tokens) < _letters(text):
        return None
    for token in tokens:
        if token.children:
            _keep_operators(token.children)
            token.children = token.children if links else list(_spelled_out(token.children))
    return tokens


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _cells_at_most(text: str) -> int:
    """Each short row of a table is filled out to the width of its head."""
    blocks = (re.split(r"[\r\n]", block) for block in text.split("\n\n") if "|" in block)
    return sum(len(lines) * max(line.count("|") + 1 for line in lines) for lines in blocks)


def _keep_operators(tokens: list[Token]) -> None:
    """`2*3*4` and `__init__` are seldom meant as emphasis, and say something else without marks."""
    literal: list[bool] = []
    for before, token in pairwise([Token("text", "", 0), *tokens]):
        if token.tag not in ("em", "strong"):
            continue
        if token.nesting > 0:
            literal.append(token.markup == "__" or bool(_OPERAND.match(before.content[-1:])))
        if literal[-1] if token.nesting > 0 else literal.pop():
            token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup


def _spelled_out(tokens: Iterable[Token]) -> Iterator[Token]:
    targets = []
    for token in tokens:
        if token.type == "link_open":
            target = " ".join(map(str, token.attrs.values()))  # and its title, if it has one
            targets.append("" if token.markup == "autolink" else f" ({target})")
        elif token.type == "link_close":
            yield Token("text", "", 0, content=targets.pop())
        else:
            yield token
