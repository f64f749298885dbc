"""Free text lives outside the log. Events hold salted commitments, so a text can be erased."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from moothall.domain.values import Value

SALT_BYTES = 32
ERASED = "[erased]"

T = TypeVar("T")

_SCALARS, _SEQUENCES = (str, int, float), (tuple, list)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Bodies = Mapping[str, str]
"""The words behind each commitment. An erased text has no entry."""


class TextRef(Value):
    commitment: str
    source: str | None = None
    """The commitment of the original that code cut or copied this text from."""

    @property
    def family(self) -> str:
        """Texts of one family hold the same words, so they are erased together."""
        return self.source or self.commitment


Reader = Callable[[Iterable[TextRef]], Bodies]


@dataclass(frozen=True, slots=True)
class Text:
    commitment: str
    salt: bytes
    body: str

    def is_blank(self) -> bool:
        """What an erasure leaves of a text's row."""
        return self.salt == b"" and self.body == ""

    def is_intact(self) -> bool:
        """Checks the types too, since a database hands back whatever was put in it."""
        return (
            isinstance(self.body, str)
            and isinstance(self.salt, bytes)
            and len(self.salt) == SALT_BYTES
            and commit(self.salt, self.body) == self.commitment
        )


def clean(text: str) -> str:
    """Replace NUL and lone surrogates, which databases and UTF-8 cannot carry."""
    if text.isascii() and "\0" not in text:  # both tests are far quicker than the search
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def commit(salt: bytes, body: str) -> str:
    return hashlib.sha256(salt + body.encode()).hexdigest()


def refs_in(value: object) -> list[TextRef]:
    """Every text that a value points at, however deeply, in the order of its fields."""
    found: list[TextRef] = []
    _collect_refs([value], found)
    return found


def _collect_refs(values: Iterable[Any], found: list[TextRef]) -> None:
    for value in values:
        if value is None or isinstance(value, _SCALARS):
            continue
        if type(value) is TextRef:
            found.append(value)
        else:
            _collect_refs(value if isinstance(value, _SEQUENCES) else vars(value).values(), found)


def commitments_in(value: object) -> list[str]:
    """Those of `refs_in`, each once."""
    return list(dict.fromkeys(ref.commitment for ref in refs_in(value)))


def shorten(text: str, limit: int) -> str:
    return cut_at_word(" ".join(text.split()), limit)


def cut_at_word(text: str, limit: int) -> str:
    """At most `limit` characters, ending at a word boundary where the script has one."""
    if len(text) <= limit:
        return text
    cut = text[:limit].rpartition(" ")[0]
    return (cut if len(cut) > limit // 2 else text[: limit - 1]).rstrip(" ,;:") + "\u2026"


def distinct(items: Iterable[T], words: Callable[[T], str]) -> list[T]:
    """Drop blanks, and repeats in any letter case, keeping the first of each."""
    first: dict[str, T] = {}
    for item in items:
        first.setdefault(words(item).casefold().rstrip("."), item)
    return [item for key, item in first.items() if key]
