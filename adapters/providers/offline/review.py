"""The offline provider's review: it lists lines that are marked unfinished, and judges nothing."""

import re
from collections.abc import Iterable
from itertools import islice

_UNFINISHED = re.compile(r"\b(?:TODO|FIXME|XXX)\b")
_MOST_FINDINGS = 3
_QUOTED_CHARS = 200

ANALYSIS = "Keyword rules looked only for TODO, FIXME and XXX. No language model read this."
VERDICT = {"reason": "Keyword rules cannot check it, and take it as given.", "verdict": "confirm"}


def unfinished_lines(documents: Iterable[str]) -> list[dict[str, object]]:
    """Code works out each one's file and line from its quotation."""
    lines = (line for text in documents for line in text.split("\n") if not line.startswith("-"))
    marked = (line.lstrip("+ \t") for line in lines if _UNFINISHED.search(line))
    return [
        {
            "file": "",
            "line": 0,
            "quote": line[:_QUOTED_CHARS],
            "problem": "This line is marked as unfinished.",
            "severity": "minor",
        }
        for line in islice(marked, _MOST_FINDINGS)
    ]
