"""Whether a question is one that was asked before, and not just a related one."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

# A symbol is a token too, since `>` is not `<`. A stop or a comma counts only in a number.
_TOKEN = re.compile(
    r"\.?\d++(?:[.,]\d++)*+|[^\W\d]++|[^\w\s.,?\u00bf\u3002\uff1f\"'`\u2018-\u201d]"
)
_SAME_WORD = {"shall": "should", "an": "the", "a": "the"}


class Question(NamedTuple):
    topic: str
    options: Sequence[str] = ()
    context: Sequence[str] = ()
    """The texts of its documents."""


def same_wording(one: str, other: str) -> bool:
    """The same words in the same order, whatever the case, spacing, articles and punctuation.

    Any other word may turn a question round, as "not", "from" and a number do.
    """
    return _tokens(one) == _tokens(other)


def is_same_question(one: Question, other: Question) -> bool:
    """To review another diff, or to choose among other options, is another question."""
    return (
        same_wording(one.topic, other.topic)
        and sorted(map(_tokens, one.options)) == sorted(map(_tokens, other.options))
        and sorted(map(str.split, one.context)) == sorted(map(str.split, other.context))
    )


def _tokens(text: str) -> list[str]:
    words = _TOKEN.findall(unicodedata.normalize("NFC", text).casefold().rstrip("?!. \n"))
    return [_SAME_WORD.get(word, word) for word in words]
