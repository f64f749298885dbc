"""Finding the words that are to be erased, however a speaker happened to write them."""

import json
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from moothall.domain.search.words import fold, is_stop

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_NESTING = 3  # a reply's JSON may quote JSON, which a provider's error may quote again
_EMPHASIS = "*`~\\"
_WITHIN_A_NAME = "'\u2018\u2019\u02bc-\u2010\u2013\u2014\u2212_."
_LOOSELY = str.maketrans(dict.fromkeys(_EMPHASIS) | dict.fromkeys(_WITHIN_A_NAME, "-"))
_CAPITAL_WITHIN = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LONGEST_NAME = 200
_FEWEST_TO_JOIN = 5  # or "U.S." would find "us"
_WORD = re.compile(r"\w+")
_RARE_LETTERS = 10


class Phrase:
    """Words to look for, whatever their case, accents, emphasis, separators or JSON escapes."""

    def __init__(self, words: str, *, whole: bool = False) -> None:
        """With `whole`, they are not found inside a longer word, as "Ann" is in "planned"."""
        typed = re.escape(" ".join(fold(words).split()))
        self._as_typed = re.compile(f"(?<![a-z]){typed}(?![a-z])" if whole else typed)
        self._as_a_name = _pattern_of(words) if len(words) <= _LONGEST_NAME else None

    def is_in(self, text: str) -> bool:
        for _ in range(_NESTING + 1):
            folded = " ".join(fold(text).split())
            if self._as_typed.search(folded) or (
                self._as_a_name and self._as_a_name.search(_loose(folded))
            ):
                return True
            text, escapes = _ESCAPES.subn(lambda run: json.loads(f'"{run[0]}"'), text)
            if not escapes:
                break
        return False


def _pattern_of(name: str) -> re.Pattern[str] | None:
    """Whole words only. "Jane Doe" is also "JaneDoe", but "1.5" is not "15", nor "-5" "5"."""
    parts = _loose(fold(_CAPITAL_WITHIN.sub(" ", name))).replace("-", " ").split()
    letters = sum(map(str.isalpha, "".join(parts)))
    if letters < 2:
        return None
    between = "[ -]{0,4}" if letters >= _FEWEST_TO_JOIN else "[ -]{1,4}"
    words = between.join("-{0,2}".join(map(re.escape, part)) for part in parts)
    return re.compile(f"(?<![a-z]){words}(?![a-z])")


def _loose(folded: str) -> str:
    if not folded.isascii():  # formatting characters have no width
        folded = "".join(each for each in folded if unicodedata.category(each) != "Cf")
    return folded.translate(_LOOSELY)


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
