"""Taking a model's reply apart: its reasoning, and any JSON objects in it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from moothall.domain.events.fields import Usage

_THINKING = re.compile(r"\s*<(think|thinking)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_LONE_CLOSING = re.compile(r"\n</think>|</think>(?=[ \r]*\n)")
_OBJECT_START = re.compile(r'\{\s*"')
_MAX_CANDIDATES = 50  # bounds the work on a reply made of unclosed braces

CONFLICTING = object()
"""Stands for the value of a key that one object gives twice, differently."""


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str = ""
    truncated: bool = False
    """The output limit cut it short."""
    usage: Usage | None = None


def split_thinking(text: str) -> tuple[str, str]:
    """The leading think blocks, and what the speaker went on to say."""
    thoughts, start = [], 0
    # Some chat templates put the opening tag in the prompt, so only the closing one comes back.
    if (end := _LONE_CLOSING.search(text)) and "<think>" not in text[: end.start()]:
        thoughts, start = [text[: end.start()]], end.end()
    while block := _THINKING.match(text, start):
        thoughts.append(block[2])
        start = block.end()
    return ("\n\n".join(map(str.strip, thoughts)), text[start:].strip()) if start else ("", text)


def without_thinking(text: str) -> str:
    """What follows every think block, wherever they stand. A draft vote in one is not a vote."""
    after_last = re.split(r"</think(?:ing)?>", text, flags=re.IGNORECASE)[-1]
    return re.split(r"<think(?:ing)?>", after_last, flags=re.IGNORECASE)[0]


def field_name(key: str) -> str:
    """`openQuestions`, `Open questions` and `open_questions` are one field."""
    return re.sub(r"[\s_-]", "", key).casefold()


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        name = field_name(key)
        fields[name] = value if fields.get(name, value) == value else CONFLICTING
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_fields, strict=False)


def find_objects(text: str) -> tuple[list[dict[str, Any]], str]:
    """The outermost JSON objects in a text, keyed by `field_name`, and the prose around them."""
    objects, prose, done, cursor = [], [], 0, 0
    for _ in range(_MAX_CANDIDATES):
        start = _OBJECT_START.search(text, cursor)
        if start is None:
            break
        try:
            value, cursor = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            cursor = start.end()
            continue
        objects.append(value)
        prose.append(text[done : start.start()])
        done = cursor
    return objects, "\n".join([*prose, text[done:]])


def strings(value: object) -> list[str]:
    """The words in a field that should be a string or a list of them, whatever shape it took."""
    items = value if isinstance(value, list) else [value]
    flat = (
        ": ".join(part for part in item.values() if isinstance(part, str))
        if isinstance(item, dict)
        else item
        for item in items
    )
    return [item.strip() for item in flat if isinstance(item, str) and item.strip()]
