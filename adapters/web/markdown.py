"""Rendering untrusted Markdown as safe HTML: no raw HTML, image or script."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markupsafe import Markup

_SCHEMES = ("http://", "https://", "mailto:")
_TOP_HEADING = 4  # below the page's own
_MAX_BRACKETS, _MAX_CELLS = 2000, 10_000


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(_SCHEMES)


def _fit_to_page(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _TOP_HEADING - 1)}"
        if style := token.attrs.pop("style", None):  # the page's policy allows no inline style
            token.attrs["class"] = str(style).removeprefix("text-align:")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs["rel"] = "nofollow noopener noreferrer"


_parser = _Markdown("js-default", {"html": False, "breaks": True, "maxNesting": 20})
_parser.disable(["image", "reference"])  # one long reference could be repeated thousands of times
_parser.core.ruler.push("fit_to_page", _fit_to_page)


def markdown(text: str) -> Markup:
    """A text that would take seconds to parse is shown as it was written."""
    if text.count("[") > _MAX_BRACKETS or _cells_at_most(text) > _MAX_CELLS:
        return Markup('<p class="verbatim">{}</p>').format(text)
    return Markup(_parser.render(text))


def _cells_at_most(text: str) -> int:
    """Each short row of a table is filled out to the width of its head."""
    blocks = (re.split(r"[\r\n]", block) for block in text.split("\n\n") if "|" in block)
    return sum(len(lines) * max(line.count("|") + 1 for line in lines) for lines in blocks)
