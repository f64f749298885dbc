"""Finding a vote in prose, as people and models write one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from moothall.domain.choices import (
    Choice,
    Option,
    Vote,
)

_WORDS = {
    Vote.SUPPORT: "support, approve, approved, approval, yield, go, yes, aye, lgtm",
    Vote.CONDITIONAL: "conditional, conditional go, conditional support, iterate, "
    "request changes, changes requested",
    Vote.OPPOSE: "oppose, reject, rejected, rejection, no-go, no go, nogo, no, nay, stop",
}
VOTE_WORDS: dict[str, Choice] = {w: v for v, words in _WORDS.items() for w in words.split(", ")}

ATTRIBUTION = re.compile(
    r"^[ \t]*>|\b(said|says|wrote|voted|quot\w+|example|template)\b"
    r"|(\w['\u2019]s|\btheir|\bhis|\bher) (vote|ballot)",
    re.MULTILINE,
)

_EMPHASIS = re.compile(r"[*_`\[\]\u2705\u274c]")
_LABEL = re.compile(
    r"(?:- )?(?:(?:my )?(?:final )?(?:vote|verdict|decision|ballot|choice)"
    r"(?: is ?:?| ?[:=]+| -|$|(?<=verdict)) ?"
    r"|(?:i(?:['\u2019]m| am)? )?chang(?:e|ing) my vote to |(?:actually|on reflection), (?=no.go)"
    r"|i (?:vote(?: for| to)?|choose|pick) |i (?=(?:support|approve|oppose|reject)\b))[\"']?"
)
_THE_MOTION = r"(?:this|it|(?:this|the) (?:motion|proposal|plan|synthesis|change|release))"
# What must follow a verdict: "Go read the logs" and "go-to-market" are not votes.
_BREAK = re.compile(
    rf"[\"']?(?: {_THE_MOTION})?(?=$|[.!,:;](?: |$)| ?[\u2013\u2014(]| -+ | because\b)"
)
# A verdict in capitals or bold, or "no-go" in any case, may run on into its reason...
_EMPHATIC = re.compile(
    r"\W*(\w+\W+)?(GO|APPROVED?|REJECT(ED)?|YIELD"
    r"|(?i:no[- ]?go|\*\*(go|approved?|reject)\*\*))(?!\w)"
)
# ...unless it is being talked about, or "go" is giving an order.
_RUNS_ON = re.compile(
    r"(?= )(?! (is|was|would|seems|means|or|vs)\b)(?!(?<=\bgo) (to|and|back|away|home|over|through"
    r"|live|slow|read|check|look|see|get|find|ask|fix|do|tell|talk|review|test|run)\b)"
)
# As often an answer to some other question as a vote.
_CASUAL = ("yes", "no", "aye", "nay", "stop", "iterate")
_FULL_STOP = re.compile(r"$|[.!]|,? because\b")
_PROVISOS = (
    "(if|provided|providing|assuming|unless|once|pending|subject to|as long as"
    "|on condition|with conditions)"
)
_PROVISO_WITHIN = re.compile(rf"(?<!even )\b(but|{_PROVISOS})\b")
_PROVISO_AFTER = re.compile(rf"(but )?only {_PROVISOS}\b|provided|assuming|subject to|on condition")
_DENIAL = re.compile(
    r"(\w+ly |but )?(not|never)\b|(no|none|false|denied|withheld|refused)( way)?($|[,.;!])"
)
_RETRACTION = re.compile(
    r"(cannot|n['\u2019]t|\bnot|\bnever|\bunable to) (\w+ )?(approve|support|accept|endorse)"
    rf"( {_THE_MOTION}\b|[.!,]|$)|\bi (\w+ )?(oppose|reject|object|abstain|refuse)\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Verdict:
    """A line that opens with a vote's word and then breaks off."""

    choice: Choice
    counts: bool
    """It can stand as the vote. One that cannot may still contradict another."""
    casual: bool
    leading: bool
    rest: str
    next_line: str


def exact(text: str) -> str:
    return " ".join(text.casefold().split())


def plain(text: str) -> str:
    return exact(_EMPHASIS.sub("", text)).lstrip("# ")


def verdicts_in(text: str, words: Mapping[str, Choice]) -> list[Verdict]:
    longest_first = sorted(((plain(w), c) for w, c in words.items()), key=lambda p: -len(p[0]))
    # Options such as "C" and "C*" look alike once emphasis is gone, so neither can be read.
    spellings = [word for word, _ in longest_first]
    written = [line for line in text.splitlines() if plain(line)]
    lines = [plain(line) for line in written]
    verdicts, announced = [], False
    for number, (line, next_line) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        label = _LABEL.match(line)
        said, labelled = line[label.end() :] if label else line, bool(label) or announced
        announced = not said
        for word, choice in longest_first:
            if not said.startswith(word):
                continue
            end = _BREAK.match(said, len(word))
            emphatic = (number == 0 or labelled) and _EMPHATIC.match(written[number])
            if not end and emphatic and not isinstance(choice, Option):
                end = _RUNS_ON.match(said, len(word))
            if end and (labelled or word not in ("yes", "no") or not said[end.end() :].strip(".!")):
                rest = said[end.end() :]
                # "Support: cheaper" and "Postgres: too slow" are headings, not votes.
                heading = (word == "support" and rest[:1] == ":") or (
                    (
                        isinstance(choice, Option)
                        or word == "approval"
                        or (word == "yield" and not emphatic)
                    )
                    and not _FULL_STOP.match(rest)
                )
                counts = (labelled or (number == 0 and not heading)) and spellings.count(word) == 1
                leading = number == 0 or (number == 1 and not label)
                verdicts.append(
                    Verdict(
                        choice, counts, word in _CASUAL and not labelled, leading, rest, next_line
                    )
                )
                break
    return verdicts


def spoken_vote(text: str, words: Mapping[str, Choice], *, firmly: bool = False) -> Choice | None:
    """The vote in the first line or a labelled one, if nothing else in the text says otherwise."""
    if exact(text) in words and not firmly:
        return words[exact(text)]
    verdicts, lowered = verdicts_in(text, words), text.casefold()
    vote = next((verdict for verdict in verdicts if verdict.counts), None)
    if firmly and vote and vote.casual:
        return None
    if vote is None or (not vote.leading and ATTRIBUTION.search(lowered)):
        return None
    # Going through the options one by one is how a choice among them gets argued.
    rivals = (v for v in verdicts if v.counts or not isinstance(v.choice, Option))
    if any(rival.choice != vote.choice for rival in rivals):
        return None
    if vote.choice is Vote.OPPOSE:
        return vote.choice
    rest = vote.rest.lstrip(" .!,:;-(\u2013\u2014")
    if _DENIAL.match(rest) or _RETRACTION.search(lowered):
        return None
    if words.get(rest.rstrip(".!"), vote.choice) != vote.choice:
        return None
    sentence, _, following = vote.rest.replace("! ", ". ").partition(". ")
    hedged = _PROVISO_WITHIN.search(sentence) or _PROVISO_AFTER.match(following or vote.next_line)
    return Vote.CONDITIONAL if hedged and vote.choice is Vote.SUPPORT else vote.choice


def agreed_answer(answers: Iterable[str], seats: int) -> str | None:
    """Where no choices were set: the first line that more than half of the seats gave alike."""
    lines = (plain(answer.strip().partition("\n")[0]) for answer in answers)
    bare = (line[label.end() :] if (label := _LABEL.match(line)) else line for line in lines)
    counts = Counter(line.strip(" .!\"'") for line in bare if not line.startswith("redacted:"))
    return next((answer for answer, n in counts.items() if answer and 2 * n > seats), None)
