"""Finding the words that are to be erased, however a speaker happened to write them."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise

from moothall.domain.search.words import fold, is_stop

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_NESTING = 3  # a reply's JSON may quote JSON, which a provider's error may quote again
_UNSEEN = "*`~\\\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"  # emphasis, and what has no width
_BETWEEN_WORDS = "'\u2018\u2019\u02bc-\u2010\u2013\u2014\u2212_."
_LOOSELY = str.maketrans(dict.fromkeys(_UNSEEN) | dict.fromkeys(_BETWEEN_WORDS, " "))
_WORD = re.compile(r"\w+")
_RARE_LETTERS = 10


class Phrase:
    """Words to look for, whatever their case, accents, emphasis, separators or JSON escapes."""

    def __init__(self, words: str) -> None:
        self._as_typed = " ".join(fold(words).split())
        spaced = _loose(self._as_typed)
        # "Jane Doe" is also "JaneDoe", but "1.5" is not "15", and "-5" is not "5".
        forms = {spaced, re.sub(r"(?<!\d) | (?!\d)", "", spaced)}
        self._forms = forms if any(map(str.isalpha, spaced)) and len(spaced) > 2 else set()

    def is_in(self, text: str) -> bool:
        for _ in range(_NESTING + 1):
            folded = " ".join(fold(text).split())
            loose = _loose(folded)
            if self._as_typed in folded or any(form in loose for form in self._forms):
                return True
            text, escapes = _ESCAPES.subn(lambda run: json.loads(f'"{run[0]}"'), text)
            if not escapes:
                break
        return False


def _loose(folded: str) -> str:
    return " ".join(folded.translate(_LOOSELY).split())


def repeats(reason: str, texts: Iterable[str]) -> bool:
    """Whether they share a whole short text, two words in a row, or a word that stands out."""
    written = _WORD.findall(reason)
    words = list(map(fold, written))
    pairs = {pair for pair in pairwise(words) if not any(map(is_stop, pair))}
    telling = {
        word
        for place, word in enumerate(words)
        if len(word) >= _RARE_LETTERS
        or (len(word) > 3 and not word.isalpha())
        or (place and written[place].istitle() and not is_stop(word))
    }
    for text in texts:
        said = _WORD.findall(fold(text))
        shorter, longer = (f" {' '.join(each)} " for each in sorted((said, words), key=len))
        whole = len(shorter) > 5 and shorter in longer
        if whole or telling.intersection(said) or pairs.intersection(pairwise(said)):
            return True
    return False
