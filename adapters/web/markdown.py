"""Markdown from people and models as HTML that can do nothing: no raw HTML, image or script."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markupsafe import Markup

_SCHEMES = ("http://", "https://", "mailto:")
_TOP_HEADING = 4  # below the page's own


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


_parser = _Markdown("js-default", {"html": False, "breaks": True}).disable("image")
_parser.core.ruler.push("fit_to_page", _fit_to_page)


def markdown(text: str) -> Markup:
    return Markup(_parser.render(text))
