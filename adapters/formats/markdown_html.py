"""Rendering untrusted Markdown as safe HTML: no raw HTML, image or script."""

from collections.abc import Iterable, Iterator

from markdown_it.token import Token
from markupsafe import Markup

from moothall.adapters.formats.markdown_tokens import parse, parser

_TOP_HEADING = 4  # below the page's own


def markdown(text: str, *, links: bool = True) -> Markup:
    """Without `links`, as for paper, each target is written out instead."""
    tokens = parse(text, links=links)
    if tokens is None:
        return Markup('<p class="verbatim">{}</p>').format(text)
    return Markup(parser().renderer.render(list(_fitted_to_page(tokens)), parser().options, {}))


def _fitted_to_page(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _TOP_HEADING - 1)}"
        if style := token.attrs.pop("style", None):  # the page's policy allows no inline style
            token.attrs["class"] = str(style).removeprefix("text-align:")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs["rel"] = "nofollow noopener noreferrer"
        if token.type == "fence" and len(token.info.split()) > 1:  # more than a language's name
            token.info, token.content = "", f"{token.info.strip()}\n{token.content}"
        yield token
