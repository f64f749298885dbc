"""Normalising a decision record's fields, and the checks that a model's wording must pass."""

import re
from typing import NamedTuple

from moothall.domain.parsing.reply_schemas import PARTS, Fields
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import distinct, shorten


class Size(NamedTuple):
    items: int
    chars: int


SIZES = {
    "summary": Size(1, 700),
    "rationale": Size(1, 850),
    "tradeoffs": Size(6, 240),
    "risks": Size(8, 240),
    "actions": Size(8, 240),
    "why": Size(3, 220),
    "stop_go_criteria": Size(1, 300),
}
AT_LEAST = {part.name: max(part.at_least, 1) for part in PARTS[Form.RECORD]}

_PLACEHOLDER = re.compile(
    r"\W*+((final |no )?(summary|rationale|trade-?offs?|risks?|actions?|minority report)( ?\d+)?"
    r"|string|todo|tbd|n/a|none|yes|no)?\W*+",
    re.IGNORECASE,
)
# Undecodable bytes, a chat template's tokens, or a model stuck on one letter or word.
_GARBLED = re.compile(r"\ufffd|<\|\w+\|>|([^\W\d_])\1{9}|\b(\w{1,30})(?: \2\b){4}")


def normalise(fields: Fields) -> Fields:
    """Excess is trimmed, never refused."""
    tidy = {}
    for name, size in SIZES.items():
        items = fields.get(name, [])
        items = [" ".join(items)] if size.items == 1 else items
        tidy[name] = distinct((shorten(item, size.chars) for item in items), str)[: size.items]
    return tidy


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def flaw_in(text: str) -> str | None:
    if is_placeholder(text):
        return "is a placeholder"
    return "is garbled" if _GARBLED.search(text) else None


def failed_check(record: Fields) -> str | None:
    """Why a normalised record is not fit to publish, or None if it is."""
    for name, items in record.items():
        if len(items) < AT_LEAST[name]:
            return f"`{name}` needs at least {AT_LEAST[name]} distinct and has {len(items)}"
        if flaw := next(filter(None, map(flaw_in, items)), None):
            return f"an entry in `{name}` {flaw}"
    return None
