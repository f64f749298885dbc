"""Rules 2 for a ballot: it counts only for the choice that it plainly picks, however it is put."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from moothall.domain.choices import Choice, Vote
from moothall.domain.parsing.ballot import Ballot, read_ballot
from moothall.domain.parsing.loose_json import braced, mended
from moothall.domain.parsing.model_reply import find_objects, without_thinking
from moothall.domain.parsing.option_pick import pick_among, plain_lines
from moothall.domain.parsing.record_fields import is_placeholder

MAX_ITEMS = 32

_NO_MORE_THAN_A_GREETING = re.compile(r"\W*+((here|my|sure|ok|okay)\b.{0,60}+)?\W*+(json)?\W*+")
_VOTE_FIELD = re.compile(
    r"""[{,\n]\s{0,40}\W?vote\W? ?: ?["'`]([^"'`\n]{1,200})["'`]""", re.IGNORECASE
)
_SPELLED_OUT = re.compile(
    r"^([^\w\n]*+i vote) "
    r"(?:(yes|no|aye|nay)(?: (?:for|on|to) (?:it|this|(?:this|the)(?: \w+){1,2}))?"
    r"|(for|in favou?r(?: of)?|against)(?: it| this(?: \w+)?| the (?:motion|proposal))?)"
    r"(?<!ed)(?=[.!,;]|$| because\b)",
    re.IGNORECASE | re.MULTILINE,
)
_SAYS_OTHERWISE = {
    Vote.SUPPORT: re.compile(r"\bi(?: am|['\u2019]m| vote) (against|no\b)|should not do (it|this)"),
    Vote.OPPOSE: re.compile(r"\bi(?: am|['\u2019]m| vote) (in favou?r|all for it|yes\b)"),
}
_HEADING = re.compile(r"^(#+) ++(.*)", re.MULTILINE)
_GOES_WITH_A_VERDICT = re.compile(
    r"\W*(reason|rationale|justification|why|condition|evidence|summary|next step)", re.IGNORECASE
)
_THE_OTHER_SIDE = re.compile(
    r"^(against|cons?|opposition|objections?|(reasons|arguments|the case) against)"
    r" ?(:|$)(?!\W*none\b)",
    re.MULTILINE,
)


def read_pick(text: str, options: Sequence[str] = (), *, firmly: bool = False) -> Ballot | None:
    """The speaker's own vote, on the motion or among `options`; None unless it is plain."""
    said = mended(text)
    objects, prose = find_objects(said)
    spoken = without_thinking(prose)
    # An object with no `vote`, in the midst of words, is code under discussion.
    if any('"vote":' in json.dumps(value, default=str) for value in objects) or (
        objects and _NO_MORE_THAN_A_GREETING.fullmatch(spoken.casefold())
    ):
        ballot = read_ballot(said, options, firmly=firmly, most=MAX_ITEMS)
        if ballot is None:
            return None
        if ballot.reasons != (said.strip(),):
            asked = (each for each in ballot.conditions if not is_placeholder(each))
            return replace(ballot, conditions=tuple(asked))
    whole = without_thinking(text).strip()
    choice = _in_a_broken_object(whole, options)
    if choice is None:
        choice = pick_among(spoken, options, firmly) if options else _on_motion(spoken, firmly)
    return None if choice is None else Ballot(choice, (whole,))


def opens_with_a_rejection(synthesis: str) -> bool:
    """ "Rejected: Redis" does not, since it names what lost."""
    opening = "\n".join(synthesis.strip()[:200].replace("\n\n", "\n").split("\n")[:2])
    if re.match(r"\W*rejected\W*:", opening, re.IGNORECASE):
        return False
    return (
        bool(re.match(r"\W*No[.!]\W* [A-Z]", opening)) or _on_motion(opening, False) is Vote.OPPOSE
    )


def _in_a_broken_object(text: str, options: Sequence[str]) -> Choice | None:
    """The one `vote` in braces that are past mending, but did close."""
    if (place := braced(text)) is None:
        return None
    inside, votes = text[place], _VOTE_FIELD.findall(text[place])
    if len(votes) != 1 or inside.count("{") != inside.count("}"):
        return None
    alone = json.dumps({"vote": votes[0]})
    ballot = read_ballot(text[: place.start] + alone + text[place.stop :], options)
    return ballot.choice if ballot else None


def _on_motion(text: str, firmly: bool) -> Choice | None:
    def as_a_word(match: re.Match[str]) -> str:
        against = (match[2] or match[3]).casefold() in ("no", "nay", "against")
        return f"{match[1]} {'no' if against else 'yes'}"

    text = _SPELLED_OUT.sub(as_a_word, text.strip())
    if _heads_one_side(text):  # only a labelled vote further down can count
        text = "Weighed.\n" + text.partition("\n")[2]
    ballot = read_ballot(text, firmly=firmly)
    if ballot is None:
        return None
    side = Vote.OPPOSE if ballot.choice is Vote.OPPOSE else Vote.SUPPORT
    return None if _SAYS_OTHERWISE[side].search(text.casefold()) else ballot.choice


def _heads_one_side(text: str) -> bool:
    """Whether the first line is the title of one section among equals, and so no verdict."""
    first, _, rest = plain_lines(text).partition("\n")
    if first == "support" and _THE_OTHER_SIDE.search(rest):
        return True
    if not (title := _HEADING.match(text)):
        return False
    equals = (words for level, words in _HEADING.findall(text)[1:] if level == title[1])
    return not all(map(_GOES_WITH_A_VERDICT.match, equals))
