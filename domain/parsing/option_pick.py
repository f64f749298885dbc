"""Finding the option that a reply in prose picks. Any doubt means none, and it is asked again."""

import re
from collections.abc import Callable, Sequence

from moothall.domain.choices import NO_OPTION, Choice, Option, Vote
from moothall.domain.parsing.prose_vote import ATTRIBUTION, exact, plain

WRITE_IN_CHARS = 120
_WRITE_IN_WORDS = 8

_IS = r"(?: is:?| ?[:=]+| -|\n)"
_VOTING = (
    rf"(?:my )?(?:final )?(?:vote|verdict|ballot){_IS}|(?:my|(?:my )?final) (?:choice|pick){_IS}"
    r"|i (?:vote(?: for)?|choose|pick|select)|i(?:['\u2019]ll| will)? go with|my vote goes to"
    r"|(?:i(?:['\u2019]m| am)? )?chang(?:e|ing) my vote to"
)
_LEANING = (
    rf"(?:my )?(?:final )?(?:decision|choice|pick|answer){_IS}|i (?:prefer|recommend|support)"
)
_PICK = (
    r"(?:^(?:- )?|(?<=[.!;] ))(?:(?:so|therefore|thus|overall|on balance|in the end),? )?"
    rf"(?:(?P<voting>{_VOTING})|{_LEANING})\s?[\"']?"
)
_NAME_ENDS = (
    r"[\"']?(?=$|[.!,:;](?:\s|$)| ?[\u2013\u2014(]| -+ | (?:because|since|over|rather|instead)\b)"
)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
# A title: marked as a heading, a list's item or underlined, and with more below it.
_TITLE = re.compile(r"(?:#|[-*+] |\d+[.)] ).*\n|.*\n[-=]{3}")
_TAKEN_BACK = re.compile(r"\W*((not|never|no)\W*$|not really|no way|to drop|they )")
_RUN_DOWN = re.compile(r"\W*(too|not|no|never)\b")
_A_REASON = re.compile(r"\W*($|(because|since|as|it|which|over|not|rather|instead)\b)")
_SECOND_THOUGHTS = re.compile(
    r"\b(actually|instead(?! of)|on reflection|scratch that|wait|correction|kidding|otherwise"
    r"|unless|wins?|better|best|right (tool|choice|one)|my (vote|pick|choice)|keep|yes)\b"
)
_A_FAULT = re.compile(r"\b(too|not|no|loses?|lacks?|fails?|worse|overkill)\b|n['\u2019]t\b")
_TALK = re.compile(
    r"(i|we|you|let|it|this|that|there|what|why|how|maybe|perhaps|not|no|hm+|well|sorry|thanks?"
    r"|please|ok|okay|good|one more)\b",
    re.IGNORECASE,
)


def plain_lines(text: str) -> str:
    return "\n".join(filter(None, map(plain, text.splitlines())))


def pick_among(text: str, options: Sequence[str], firmly: bool) -> Choice | None:
    """`firmly` is for the middle of a conversation, where a mere preference is no new vote."""
    written: dict[str, Choice] = {NO_OPTION: Vote.OPPOSE}
    written |= {exact(name): Option(index) for index, name in enumerate(options)}
    if exact(text) in written:
        return written[exact(text)]
    names = {plain(name): choice for name, choice in written.items() if plain(name)}
    name = "(?P<name>" + "|".join(map(re.escape, sorted(names, key=len, reverse=True))) + ")"
    lines = plain_lines(text)
    picks = list(re.finditer(_PICK + name + _NAME_ENDS, lines, re.MULTILINE))
    opening = re.match(name + r"(?=[.!](\s|$)|,? because\b|$)", lines, re.MULTILINE)
    if not (pick := picks[0] if picks else opening):
        return None
    chosen = pick["name"]

    def names_a_rival(words: str) -> bool:
        return bool(set(re.findall(rf"(?<!\w){name}(?!\w)", words)) - {chosen})

    own, *later = _SENTENCE_END.split(lines[pick.end() :])
    if any(_SECOND_THOUGHTS.search(s) and names_a_rival(s) for s in (own, *later)):
        return None
    if any(other["name"] != chosen for other in picks) or _TAKEN_BACK.match(own):
        return None
    if not picks:
        stands = not _TITLE.match(text.strip()) and _opening_stands(pick, later, names_a_rival)
    elif pick.start() and ATTRIBUTION.search(text.casefold()):
        stands = False
    elif any(other["voting"] for other in picks):
        stands = not (later and _TAKEN_BACK.match(later[0]))
    else:
        stands = bool(_A_REASON.match(own)) and not firmly and _is_kept_to(later, names_a_rival)
    # Options such as "C" and "C*" look alike once emphasis is gone, so neither can be read.
    return names[chosen] if stands and list(map(plain, written)).count(chosen) == 1 else None


def _opening_stands(
    name: re.Match[str], later: Sequence[str], names_a_rival: Callable[[str], bool]
) -> bool:
    """A name alone on its line may head the first of several, whatever is said of the others."""
    alone = name.string[name.end() :].startswith("\n")
    return _is_kept_to(later, names_a_rival) and not (alone and any(map(names_a_rival, later)))


def _is_kept_to(later: Sequence[str], names_a_rival: Callable[[str], bool]) -> bool:
    """Whether what follows neither runs the choice down, nor names a rival but to fault it."""
    said = list(filter(None, later))
    if said and _RUN_DOWN.match(said[0]):
        return False
    return all(_A_FAULT.search(sentence) for sentence in said if names_a_rival(sentence))


def read_write_in(text: str, earlier: Sequence[str], *, firmly: bool) -> str | None:
    """A voter's own short answer, which is put as a vote or, unless `firmly`, opens the reply."""
    bare = re.sub(r"[*`]", "", text.strip())
    votes = [m for m in re.finditer(_PICK, bare, re.IGNORECASE | re.MULTILINE) if m["voting"]]
    if firmly and not votes:
        return None
    start = votes[0] if votes else re.match(_PICK, bare, re.IGNORECASE)
    words = bare[start.end() if start else 0 :]
    answer = re.split(r"[.!](?:\s|$)|,? because\b|[\r\n]", words, maxsplit=1)[0].strip(" \"'")
    short = 0 < len(answer) <= WRITE_IN_CHARS and len(answer.split()) <= _WRITE_IN_WORDS
    if not short or _TALK.match(answer) or re.search(r"[?:{]", answer):
        return None
    rivals = [name for name in earlier if exact(name) != exact(answer)]
    return answer if pick_among(text, [answer, *rivals], firmly) == Option(0) else None
