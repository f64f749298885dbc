"""The start of a text, on one line."""

from moothall.adapters.formats.markdown_tokens import parse
from moothall.domain.texts import shorten


def gist(words: str, chars: int, *, prose: bool = True) -> str:
    """Of `prose`, without the marks of Markdown. Struck words keep theirs, or they would stand."""
    start = words[: 2 * chars]
    if tokens := prose and parse(start, links=False):
        start = " ".join(
            "".join(
                {"s": part.markup, "br": " "}.get(part.tag, part.content)
                for part in token.children or [token]
            )
            for token in tokens
        )
    return shorten(start, chars)
