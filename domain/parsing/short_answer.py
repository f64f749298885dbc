"""Finding a reply's whole and short answer, and comparing short ones as a person would."""

import re
import unicodedata
from typing import Any

from moothall.domain.parsing.model_reply import strings
from moothall.domain.parsing.quantities import read_quantity
from moothall.domain.parsing.reply_parts import SHORT_ANSWER_CHARS, reply_object

_WHOLE_KEYS = ("fullanswer", "rationale", "reasoning", "explanation")
_SHORT_KEYS = ("shortanswer", "finalanswer", "answer")
_NO_ANSWER = re.compile(
    r"|none|null|n/?a|not (?:applicable|sure)|no short answer|unknown"
    r"|(?:it )?(?:depends|varies)\b.*|(?:see|as) (?:the |my )?(?:above|below|full.answer)\b.*"
)
_CLOSING_LINE = re.compile(
    r"(?:^\W*+(?:(?:my|the) )?(?:(?:final|short|correct)[ _])?answer[*_\"]*+ ?[:=]"
    r"|^A:|\b(?:my|the) (?:(?:final|short|correct) )?answer is(?! not\b):?)(?P<answer>.+)",
    re.IGNORECASE,
)
_LABEL_ALONE = re.compile(r"\W*+(?:(?:final|short) )?answer\W*+", re.IGNORECASE)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*+\})++)\}")
_LATEX_TEXT = re.compile(r"\\(?:text|mathrm|textbf)\{([^{}]*+)\}")
_LATEX_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_PAIRS = ("**", "``", '""', "''", "$$", "()", "[]", "{}", "\u201c\u201d", "\u2018\u2019")
_COURTESY = re.compile(r"(?:let me know|(?:i )?hope th|feel free|would you like)", re.IGNORECASE)
_DOUBT = re.compile(r"\b(?:not|never|doubt|if|whether|unless)\b|n['\u2019]t\b", re.IGNORECASE)
_RESULT_IN_BOLD = re.compile(r"(?:=|\bis) \*\*([^*]++)\*\*\.?$")
_SUM_AND_EQUALS = re.compile(r"^[\d(][\d ,.()*/+\u00d7\u00f7-]{2,100}+= ?(?=\S)")
_SUPERSCRIPT = re.compile(r"[\u00b2\u00b3\u00b9\u2070-\u207b]+")
_BEFORE_A_FRACTION = re.compile(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e])")
_NUMBER_WORDS = re.findall(
    r"\w+", "zero one two three four five six seven eight nine ten eleven twelve"
)


def whole_answer(said: str) -> str:
    """A structured reply's own text, unchanged, or else the reply itself."""
    found = reply_object(said)
    for key in (*_WHOLE_KEYS, *reversed(_SHORT_KEYS)):
        if words := strings(found.get(key)):
            return "\n\n".join(words)
    return _in_a_field(found) or ("" if found.keys() & {*_WHOLE_KEYS, *_SHORT_KEYS} else said)


def read_short_answer(said: str) -> str | None:
    field, closing = _in_a_field(reply_object(said)), _in_the_closing_line(whole_answer(said))
    if field and _contradict(field, closing):  # it could win, and be shown beside its own denial
        return None
    short = " ".join((closing if field is None else field).split())
    if len(short) > SHORT_ANSWER_CHARS or _NO_ANSWER.fullmatch(_bare(short).casefold()):
        return None
    return _bare(short)


def same_answer(one: str, other: str) -> bool:
    """`1,000`, `$1000.00` and `**1000**` are one answer; `5 km` and `5 m` are two."""
    one, other = _tidied(one), _tidied(other)
    ours, theirs = read_quantity(one), read_quantity(other)
    if ours and theirs:
        return ours.equals(theirs)
    return one.casefold().replace(", ", ",") == other.casefold().replace(", ", ",")


def _contradict(one: str, other: str) -> bool:
    ours, theirs = read_quantity(_tidied(one)), read_quantity(_tidied(other))
    return bool(ours and theirs and ours.unit == theirs.unit and ours.amount != theirs.amount)


def _in_a_field(found: dict[str, Any]) -> str | None:
    for value in (found[key] for key in _SHORT_KEYS if key in found):
        if isinstance(value, str | int | float) and len(str(value)) <= SHORT_ANSWER_CHARS:
            return str(value)
    return None


def _in_the_closing_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip(" \t`$\\[]")]
    lines = lines[:-1] if lines[1:] and _COURTESY.match(lines[-1]) else lines
    if not lines or len(last := lines[-1]) > 2 * SHORT_ANSWER_CHARS:
        return ""
    if boxed := _BOXED.findall(last):
        return ", ".join(dict.fromkeys(boxed))
    if said := _CLOSING_LINE.search(last) or _RESULT_IN_BOLD.search(last):
        return "" if _DOUBT.search(last[: said.start()]) else said[1].removeprefix("** ")
    alone = _bare(last.lstrip("# "))
    labelled = len(lines) > 1 and _LABEL_ALONE.fullmatch(lines[-2])
    one_word = len(lines) == 1 and alone.isalpha()
    number = (len(lines) == 1 or last[0] in "#*") and read_quantity(_tidied(alone))
    return alone if labelled or one_word or number else ""


def _bare(answer: str) -> str:
    """Without the marks around it. Those within, as in `a*b` or `(a)(b)`, are part of it."""
    if len(answer) > 2 * SHORT_ANSWER_CHARS:
        return answer
    answer = _LATEX_TEXT.sub(r"\1", _LATEX_FRACTION.sub(r"\1/\2", _BOXED.sub(r"\1", answer)))
    answer = answer.replace("\\$", "$").replace("\\%", "%").replace("{,}", ",")
    while True:
        answer = answer.strip().removesuffix(".").removeprefix("\\(").removesuffix("\\)").strip()
        inner = answer[1:-1]
        paired = answer[:1] + answer[-1:] in _PAIRS and len(answer) > 1
        paired = paired and answer[-1] not in inner.strip(answer[-1] * (answer[0] == answer[-1]))
        if paired and not (answer[0] in "([{" and "," in inner):  # an interval or a list is itself
            answer = inner
        elif answer.endswith("**") and answer.count("**") == 1:  # the label opened the emphasis
            answer = answer[:-2]
        else:
            return answer


def _tidied(answer: str) -> str:
    answer = _BEFORE_A_FRACTION.sub(" ", _SUPERSCRIPT.sub(r"^\g<0>", _bare(answer)))
    answer = _SUM_AND_EQUALS.sub("", answer)
    answer = re.sub(r"(?<=[^\W\d]{2})!$|(?<=^[A-Za-z])\)$", "", answer)  # as in "Yes!" and "B)"
    words = unicodedata.normalize("NFKC", answer).replace("**", "").split()
    if len(words) > 1 and words[0].casefold() == "the":
        del words[0]
    if words and words[0].casefold() in _NUMBER_WORDS:
        words[0] = str(_NUMBER_WORDS.index(words[0].casefold()))
    return " ".join(words).translate({0x2212: "-", 0x2019: "'", 0x2044: "/"})
