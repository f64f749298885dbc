"""Telling a web page from a provider's own words, and naming it without its markup."""

import html
import re

_PAGE = re.compile(r"\A[\s\ufeff]*<|<!doctype html|<html\b", re.I)
_HEADLINES = [re.compile(rf"<{tag}\b[^<>]*>([^<]*)", re.I) for tag in ("title", "h1")]
_TAG = re.compile(r"<[^<>]*>")
_LONGEST_HEADLINE = 120


def is_page(text: object) -> bool:
    return isinstance(text, str) and bool(_PAGE.search(text))


def without_markup(text: str) -> str:
    """A page's headline in place of the page. A long one is left out: cutting could halve a key."""
    if not is_page(text):
        return text
    headlines = (found[1] for pattern in _HEADLINES if (found := pattern.search(text)))
    headline = " ".join(html.unescape(next(headlines, None) or _TAG.sub(" ", text)).split())
    return f'a web page, "{headline}"' if 0 < len(headline) <= _LONGEST_HEADLINE else "a web page"
