"""Reading a voter's ranking of the other seats' answers."""

import re
from collections.abc import Mapping

from moothall.domain.choices import Ranking
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.parsing.model_reply import strings
from moothall.domain.parsing.reply_parts import reply_object

_LABEL = re.compile(r"^\W*+(?:(?:my|final) )*+ranking\b", re.IGNORECASE)
_BETWEEN = re.compile(r"[>,;\n]|\bthen\b")
_AROUND_A_NAME = re.compile(r"^(?:\d{1,2}[.)] )?(?:answer )?")
_LONGEST_LINE = 5000


def read_ranking(said: str, offered: Mapping[str, str]) -> Ballot | None:
    """`offered` gives the seat behind each letter. A person, who sees no letters, names seats."""
    found = reply_object(said)
    written = "\n".join(strings(found["ranking"])) if "ranking" in found else _closing_list(said)
    seats = {name.casefold(): seat for letter, seat in offered.items() for name in (seat, letter)}
    names = [name for item in _BETWEEN.split(written[:_LONGEST_LINE]) if (name := _bare(item))]
    if not names or not seats.keys() >= set(names):
        return None
    ranking = tuple(dict.fromkeys(seats[name] for name in names))
    reasons = strings(found.get("reasons") or found.get("reason")) if found else [said.strip()]
    return Ballot(Ranking(ranking=ranking), tuple(reasons))


def _closing_list(said: str) -> str:
    """What follows the last label, or else the last line."""
    lines = said.strip().splitlines()
    for number in reversed(range(len(lines))):
        if label := _LABEL.match(lines[number]):
            return lines[number][label.end() :].strip(" :*") or "\n".join(lines[number + 1 :])
    return "".join(lines[-1:])


def _bare(item: str) -> str:
    marks = " \t\r*_`'\"[]:.-"
    return _AROUND_A_NAME.sub("", item.casefold().replace("*", "").strip(marks)).strip(marks)
