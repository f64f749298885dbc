"""Reading a reply that is still arriving."""

import json
import re
from collections.abc import Iterator

from moothall.domain.parsing.reply_schemas import unfinished_object

_OBJECT = re.compile(r'(?:```(?:json)?\s*)?(\{)\s*(?:"|\Z)')
_OPENING_FENCE = re.compile(r"`{1,3}(?:j|js|jso|json)?\s*\Z")
_DECODER = json.JSONDecoder(strict=False)


def words_so_far(reply: str) -> str:
    """Prose as it is. Of a JSON object, even half of one, each string value on its own line."""
    parts, at = [], 0
    while found := _OBJECT.search(reply, at):
        parts.append(reply[at : found.start()])
        try:
            value, at = _DECODER.raw_decode(reply, found.start(1))
            parts += _strings(value)
        except (ValueError, RecursionError):
            parts += _strings(unfinished_object(_on_one_line(reply[found.start(1) :])))
            at = len(reply)
    parts.append(_OPENING_FENCE.sub("", reply[at:]))
    return "\n".join(filter(None, map(str.strip, parts)))


def _on_one_line(text: str) -> str:
    """Models break lines inside strings, which JSON forbids."""
    return re.sub(r"[\n\r\t]", " ", text)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
