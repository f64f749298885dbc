"""Escaping terminal control characters in text and JSON."""

import json
import re

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
"""Control characters but tab and line feed, lone surrogates, and the marks that reorder text."""


def visible(words: str) -> str:
    """The text with each terminal control character written out as its escape."""
    return UNPRINTABLE.sub(
        lambda m: m[0].encode("unicode_escape").decode(), words.replace("\r\n", "\n")
    )


def to_json(document: object) -> str:
    """Readable in any script, and safe to print to a terminal."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"
