"""Reading a reviewer's findings, and its verdicts on everyone's."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from moothall.domain.choices import Verdicts
from moothall.domain.debate.findings import WORST_FIRST
from moothall.domain.events.fields import Severity
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.parsing.loose_json import mended
from moothall.domain.parsing.model_reply import find_objects, strings
from moothall.domain.parsing.reply_parts import MAX_FINDINGS, reply_object

_MILDER: dict[str, Severity] = {
    **dict.fromkeys(("major", "medium", "moderate", "warning"), "major"),
    **dict.fromkeys(("minor", "low", "nit", "info", "note", "suggestion"), "minor"),
}
_CONFIRMS = {
    **dict.fromkeys(("confirm", "confirms", "confirmed", "true", "yes", "support"), True),
    **dict.fromkeys(("reject", "rejects", "rejected", "false", "no", "oppose"), False),
}
_NUMBER = re.compile(r"\d{1,9}")
_KEY = re.compile(r"(?:finding|f|#)?(\d{1,9})")
_NUMBERED = re.compile(r"\W*+(?:finding[ _]|f)?(\d{1,9})\b")
_VERDICT = re.compile(
    r"\W*+(?:verdict\W*+)?(confirm|reject)(?:ed)?[ *]*+(?:$|[-.,:(\u2013\u2014]|because|since)"
)
_LISTED = re.compile(r"(confirm|reject)s?:? ([\d, ]+)")


class Claim(NamedTuple):
    """A finding as a seat gave it."""

    file: str
    line: int | None
    quote: str
    severity: Severity
    problem: str


def read_findings(said: str) -> list[Claim] | None:
    """None unless all of the list can be read: a part that is passed over may be a blocker."""
    lists = [each["findings"] for each in find_objects(mended(said))[0] if "findings" in each]
    if len(lists) != 1 or not isinstance(lists[0], list):
        return None
    if not lists[0] and not said.rstrip("` \r\n").endswith("}"):  # it may only be mentioned
        return None
    claims = list(map(_claim, lists[0]))
    if None in claims:
        return None
    return sorted(filter(None, claims), key=lambda c: WORST_FIRST.index(c.severity))[:MAX_FINDINGS]


def _claim(item: Any) -> Claim | None:
    if not isinstance(item, dict):
        return None
    # Any other word is taken for the worst, so that the seats must vote it down.
    severity = _MILDER.get(_word(item.get("severity")), "blocker")
    file, quote, problem = ("\n".join(strings(item.get(k))) for k in ("file", "quote", "problem"))
    line = _NUMBER.search(str(item.get("line")))
    if not problem or not item.keys() >= {"quote", "severity"}:
        return None
    return Claim(file, int(line[0]) if line else None, quote, severity, problem)


def findings_in_words(said: str, claims: Sequence[Claim]) -> str:
    """For the transcript, as the seat gave them."""
    listed = []
    for claim in claims:
        place = (claim.file, f"line {claim.line}" if claim.line else "")
        listed.append(f"- {', '.join([claim.severity, *filter(None, place)])}: {claim.problem}")
    return "\n\n".join(
        [*strings(reply_object(said).get("analysis")), "\n".join(listed) or "No findings."]
    )


def read_verdicts(said: str, numbers: Collection[int]) -> Ballot | None:
    """A finding with no verdict, or with two that differ, is neither confirmed nor rejected."""
    found = reply_object(said)
    given = [
        each for each in (_in_fields(found) if found else _in_prose(said)) if each[0] in numbers
    ]
    confirms, rejects = (
        {n for n, verdict, _ in given if verdict is side} for side in (True, False)
    )
    if confirms == rejects:
        return None
    choice = Verdicts(confirms=sorted(confirms - rejects), rejects=sorted(rejects - confirms))
    reasons = [f"Finding {number}: {reason}" for number, _, reason in given if reason]
    return Ballot(choice, tuple(reasons) if found else (said.strip(),))


def _in_fields(found: dict[str, Any]) -> Iterator[tuple[int, bool | None, str]]:
    for key, value in found.items():
        if named := _KEY.fullmatch(key):
            yield _verdict(named[1], value)
        elif key in _CONFIRMS and isinstance(value, list):
            yield from (_verdict(number, key) for number in value)
        elif isinstance(value, list):
            for item in (item for item in value if isinstance(item, dict)):
                yield _verdict(item.get("finding", item.get("number", item.get("id"))), item)


def _verdict(number: object, value: object) -> tuple[int, bool | None, str]:
    fields = value if isinstance(value, dict) else {"verdict": value}
    digits, word = _NUMBER.search(str(number)), fields.get("verdict", fields.get("vote"))
    reason = " ".join(strings(fields.get("reason")))
    return int(digits[0]) if digits else 0, _CONFIRMS.get(_word(word)), reason


def _in_prose(said: str) -> Iterator[tuple[int, bool | None, str]]:
    """A verdict belongs to the finding that was last named, on its own line or above."""
    number = 0
    for clause in map(str.strip, re.split(r"[;\n]", said.casefold())):
        named = _NUMBERED.match(clause)
        number = int(named[1]) if named else number
        if several := _LISTED.fullmatch(clause.rstrip(".")):
            yield from ((int(n), _CONFIRMS[several[1]], "") for n in _NUMBER.findall(several[2]))
        elif one := _VERDICT.match(clause, named.end() if named else 0):
            yield number, _CONFIRMS[one[1]], ""


def _word(value: object) -> str:
    return str(value).strip(" .*!").casefold()
