"""Cutting text of any script into the words that search stores and looks for."""

import re
import unicodedata
from bisect import bisect_left
from functools import cache
from itertools import pairwise

from moothall.domain.texts import shorten

MAX_TERMS = 64
SNIPPET_CHARS = 200
_LEAD_CHARS = 50

# Scripts with no spaces between words: Thai, Lao, Myanmar, Khmer, kana, Han; and Hangul, whose
# particles are joined to their nouns.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096"
    "\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0003134a"
)
_RUN = re.compile(f"[{_UNSPACED}]")
# Accents, Hebrew and Arabic vowel points, and the soft hyphen: writers leave them out at will.
_OPTIONAL = re.compile("[\u00ad\u0300-\u036f\u05b0-\u05bd\u064b-\u0652]")
_ASCII_WORD = re.compile(r"[a-z](?:\+\+|#(?!\w))|[a-z0-9]+")  # `_word`, at a third of the cost
_JOINERS = frozenset("-'\u2010\u2019._")

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about an and are as at be but by can could did do does for from had has have how i if "
        "in into is it its my not of on or our s shall should so than that the their them then "
        "there these they this to us was we were what when where which who why will with would you",
    )
)
# Words that say only that something is being decided. They make no two topics alike.
_FRAMING = frozenset(
    re.findall(
        r"\w+",
        "adopt best better choose decide keep make migrate move must need new now ought pick start "
        "switch use using versus vs whether worth "
        "sollen sollten wir der die das den zu auf ein eine und oder "
        "devons devrions nous faut il le la les de des un une et ou "
        "debemos deberiamos el los las en una y o "
        "стоит ли нам мы должны нужно следует на или переити использовать",
    )
)
_UNSPACED_FRAMING = re.compile(
    "我[们們]|是否|[应應][该該]|要不要|使用|[采採]用|[吗嗎]|私たちは|す?べきでしょうか|す?べきですか|す?べきか"
)


@cache
def _word() -> re.Pattern[str]:
    # `\w` leaves out the vowel signs of Indic scripts.
    marks = "".join(c for c in map(chr, range(0x0900, 0x0E00)) if unicodedata.category(c)[0] == "M")
    return re.compile(
        rf"[a-z](?:\+\+|#(?!\w))|[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]+|[{marks}]+)+",
    )


def fold(text: str) -> str:
    """Without case, accents or variants of width."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _OPTIONAL.sub("", apart))


def index_words(text: str) -> str:
    """What to store. Each character of an unspaced run begins one word, so one can be found."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text.lower()))
    words = _word().findall(fold(text))
    return " ".join(" ".join([*_pairs(w), w[-1]]) if _RUN.match(w) else w for w in words)


def query_terms(query: str) -> list[str]:
    """What to look for. Stop words count only in a query that has nothing else."""
    terms = _terms(fold(query))
    return ([term for term in terms if not is_stop(term)] or terms)[:MAX_TERMS]


def subject_terms(topic: str) -> list[str]:
    """The terms that say what a topic is about."""
    terms = _terms(_UNSPACED_FRAMING.sub(" ", fold(topic)))
    return [term for term in terms if not is_stop(term) and term not in _FRAMING][:MAX_TERMS]


def is_prefix(term: str) -> bool:
    """A lone unspaced character is found as the start of a pair."""
    return bool(_RUN.fullmatch(term))


def excerpt(text: str, word: str) -> str:
    """The part of a text around the first place that gave this stored word."""
    text = " ".join(text.split())
    folded = fold(text)
    whole = rf"(?<![a-z0-9]){re.escape(word)}(?![a-z])" if word.isascii() else re.escape(word)
    found = re.search(whole, folded)
    at = found.start() if found and len(text) > SNIPPET_CHARS else 0
    if len(folded) != len(text):
        at = bisect_left(range(len(text)), at, key=lambda end: len(fold(text[:end])))
    if at <= _LEAD_CHARS:
        return shorten(text, SNIPPET_CHARS)
    start = text.find(" ", at - _LEAD_CHARS, at) + 1 or at - _LEAD_CHARS
    return "\u2026" + shorten(text[start : start + 2 * SNIPPET_CHARS], SNIPPET_CHARS)


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def _terms(folded: str) -> list[str]:
    """Words written as one, such as `foo-bar` and `what's`, are one term: a phrase."""
    terms: list[str] = []
    joinable_at = None
    for found in _word().finditer(folded):
        word = found[0]
        if _RUN.match(word):
            terms += _pairs(word) or [word]
            continue
        if found.start() != joinable_at:
            terms.append(word)
        elif word != "s" or is_stop(terms[-1]):  # "team's" is about the team
            terms[-1] += f" {word}"
        joinable_at = found.end() + 1 if folded[found.end() : found.end() + 1] in _JOINERS else None
    return list(dict.fromkeys(terms))


def is_stop(term: str) -> bool:
    return _STOP_WORDS.issuperset(term.split())
