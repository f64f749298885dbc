"""Mending the slips that models make in a JSON object. One that was cut off is never completed.

No library does this here, because a replay must mend a reply exactly as it was mended at the time.
"""

import json
import re

from moothall.domain.parsing.model_reply import find_objects

_LONGEST = 20_000
_OPENS = re.compile(r"""(?:^[ \t]*+["\[]?|: ++)(\{)""", re.MULTILINE)
_CLOSES = re.compile(r"""\}(?=["\],.]{0,2}[ \t\r]*+$)""", re.MULTILINE)
_TOKEN = re.compile(
    r"""
      "(?P<double>(?:[^"\\]|\\.){0,4000})"
    | (?<!['\u2018\u201c])  # or each of a run of quotes would start the search again
      ['\u2018\u201c](?P<other>(?:[^\\]|\\.){0,2000}?)['\u2019\u201d](?=\s*+[,:\]}])
    | (?P<needless>,(?=\s*[\]}])|//[^\n]*)
    | (?P<word>\b[A-Za-z_]\w*+)
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|["\\/bfnrt])|\\(.)|"', re.DOTALL)
_CONSTANTS = {"true": "true", "false": "false", "null": "null", "none": "null"}


def braced(text: str) -> slice | None:
    """Where braces stand apart from the words. Those inside a sentence are only quoted code."""
    opens, closes = _OPENS.search(text), [found.end() for found in _CLOSES.finditer(text)]
    if opens and closes and 0 < closes[-1] - opens.start(1) <= _LONGEST:
        return slice(opens.start(1), closes[-1])
    return None


def mended(text: str) -> str:
    """The text with its one object as strict JSON, or as it was if that cannot be done.

    It forgives other quotes, bare words, comments, trailing commas and needless escapes.
    """
    place = braced(text)
    if place is None or _is_one_object(loose := text[place]):
        return text
    if re.match(r'\{(\s|\\n)*+\\"', loose):  # it was encoded twice
        loose = re.sub(r'\\(["\\n])', lambda m: "\n" if m[1] == "n" else m[1], loose)
    strict = _TOKEN.sub(_as_json, loose)
    return text[: place.start] + strict + text[place.stop :] if _is_one_object(strict) else text


def _is_one_object(text: str) -> bool:
    objects, around = find_objects(text)
    return len(objects) == 1 and not around.strip()


def _as_json(token: re.Match[str]) -> str:
    if token["needless"]:
        return ""
    if word := token["word"]:
        return _CONSTANTS.get(word.casefold()) or json.dumps(word)
    words = token["other"] if token["double"] is None else token["double"]
    return '"' + _ESCAPE.sub(lambda m: m[0] if m[1] else m[2] or '\\"', words) + '"'
