"""Finding a reply's whole and short answer, and comparing short ones as a person would."""

import re
import unicodedata
from fractions import Fraction
from typing import Any, NamedTuple

from moothall.domain.parsing.model_reply import strings
from moothall.domain.parsing.reply_parts import SHORT_ANSWER_CHARS, reply_object

_WHOLE_KEYS = ("fullanswer", "rationale", "reasoning", "explanation")
_SHORT_KEYS = ("shortanswer", "finalanswer", "answer")
_NO_ANSWER = ("", "none", "null", "n/a", "na", "not applicable", "no short answer", "unknown")
_CLOSING_LINE = re.compile(
    r"(?:^\W*+(?:(?:my|the) )?(?:(?:final|short|correct)[ _])?answer[*_\"]*+ ?[:=]"
    r"|\b(?:my|the) (?:(?:final|short|correct) )?answer is(?! not\b):?)(?P<answer>.+)",
    re.IGNORECASE,
)
_LABEL_ALONE = re.compile(r"\W*+(?:(?:final|short) )?answer\W*+", re.IGNORECASE)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*+\})++)\}")
_LATEX_TEXT = re.compile(r"\\(?:text|mathrm|textbf)\{([^{}]*+)\}")
_LATEX_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_PAIRS = ("**", "__", "``", '""', "''", "$$", "()", "[]", "\u201c\u201d", "\u2018\u2019")
_QUANTITY = re.compile(
    r"(?:[a-z] ?= ?)?(?P<sign>[-+]?) ?(?P<before>[$\u20ac\u00a3\u00a5]|usd|eur|gbp)? ?(?P<late>-?)"
    r"(?P<digits>\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?|\d+/[1-9]\d*|\d*\.\d+|\d+)"
    r" ?(?P<scale>thousand|million|billion)? ?(?P<after>[^\d\s]{0,20})"
)
_SCALES = {None: 1, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_UNITS = {
    "dollar": "$",
    "usd": "$",
    "euro": "\u20ac",
    "eur": "\u20ac",
    "gbp": "\u00a3",
    "percent": "%",
}
# After a number these change what it is, where a unit such as "apples" only names it.
_NEVER_IMPLIED = re.compile(r"[a-z]|bn|mn|pm|bc|bce|hundred|trillion|dozen|\W*[!+^\u03c0].*|pi")
_NUMBER_WORDS = re.findall(r"\w+", "zero one two three four five six seven eight nine ten")


class _Quantity(NamedTuple):
    amount: Fraction
    unit: str


def whole_answer(said: str) -> str:
    """A structured reply's own text, unchanged, or else the reply itself."""
    found = reply_object(said)
    for key in (*_WHOLE_KEYS, *reversed(_SHORT_KEYS)):
        if words := strings(found.get(key)):
            return "\n\n".join(words)
    return _in_a_field(found) or ("" if found.keys() & {*_WHOLE_KEYS, *_SHORT_KEYS} else said)


def read_short_answer(said: str) -> str | None:
    short = _in_a_field(reply_object(said))
    if short is None:
        short = _in_the_closing_line(whole_answer(said))
    short = " ".join(short.split())
    if len(short) > SHORT_ANSWER_CHARS or _bare(short).casefold() in _NO_ANSWER:
        return None
    return _bare(short)


def same_answer(one: str, other: str) -> bool:
    """`1,000`, `$1000.00` and `**1000**` are one answer; `5 km` and `5 m` are two."""
    one, other = _folded(one), _folded(other)
    ours, theirs = _quantity(one), _quantity(other)
    if not (ours and theirs):
        return one == other
    units = {ours.unit, theirs.unit}
    implied = "" in units and not any(map(_NEVER_IMPLIED.fullmatch, units))
    return ours.amount == theirs.amount and (len(units) == 1 or implied)


def _in_a_field(found: dict[str, Any]) -> str | None:
    for value in (found[key] for key in _SHORT_KEYS if key in found):
        if isinstance(value, str | int | float) and len(str(value)) <= SHORT_ANSWER_CHARS:
            return str(value)
    return None


def _in_the_closing_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip(" \t`$\\[]")]
    if not lines or len(last := lines[-1]) > 2 * SHORT_ANSWER_CHARS:
        return ""
    if boxed := _BOXED.findall(last):
        return str(boxed[-1])
    if said := _CLOSING_LINE.search(last):
        return said["answer"].removeprefix("** ")
    alone = _bare(last.lstrip("# "))
    labelled = len(lines) > 1 and _LABEL_ALONE.fullmatch(lines[-2])
    one_word = len(lines) == 1 and alone.isalpha()
    number = (len(lines) == 1 or last[0] in "#*") and _quantity(_folded(alone))
    return alone if labelled or one_word or number else ""


def _bare(answer: str) -> str:
    """Without the marks around it. Those within, as in `a*b` or `C++`, are part of it."""
    if len(answer) > 2 * SHORT_ANSWER_CHARS:
        return answer
    answer = _LATEX_TEXT.sub(r"\1", _LATEX_FRACTION.sub(r"\1/\2", _BOXED.sub(r"\1", answer)))
    answer = answer.replace("\\$", "$").replace("\\%", "%").replace("{,}", ",")
    while True:
        answer = answer.strip().removesuffix(".").removeprefix("\\(").removesuffix("\\)").strip()
        inner = answer[1:-1]
        paired = answer[:1] + answer[-1:] in _PAIRS and len(answer) > 1
        if paired and not (answer[0] in "([" and "," in inner):  # an interval or a list is itself
            answer = inner
        elif answer.endswith("**") and answer.count("**") == 1:  # the label opened the emphasis
            answer = answer[:-2]
        else:
            return answer


def _folded(answer: str) -> str:
    words = unicodedata.normalize("NFKC", _bare(answer)).casefold().replace("**", "").split()
    if len(words) > 1 and words[0] == "the":
        del words[0]
    if words and words[0] in _NUMBER_WORDS:
        words[0] = str(_NUMBER_WORDS.index(words[0]))
    return " ".join(words).replace("\u2212", "-").replace("\u2019", "'")


def _quantity(folded: str) -> _Quantity | None:
    found = _QUANTITY.fullmatch(folded) if len(folded) <= SHORT_ANSWER_CHARS else None
    if not found or re.fullmatch(r"0\d+", found["digits"]):  # a code, such as 007, is no number
        return None
    amount = Fraction(re.sub("[, ]", "", found["digits"])) * _SCALES[found["scale"]]
    unit = found["before"] or found["after"]
    unit = unit.removesuffix("s") if len(unit) > 3 else unit
    negative = "-" in found["sign"] + found["late"]
    return _Quantity(-amount if negative else amount, _UNITS.get(unit, unit))
