"""The English words that the offline provider reacts to. It understands nothing else."""

import re
from enum import StrEnum


class Signal(StrEnum):
    GAIN = "gain"
    EVIDENCE = "evidence"
    SAFEGUARD = "safeguard"
    HAZARD = "hazard"
    EXPENSE = "expense"
    HASTE = "haste"
    SPRAWL = "sprawl"


_WORDS = {
    Signal.GAIN: r"sav(?:e|es|ings?)|fast(?:er)?|cheap(?:er)?|reduc\w+|improv\w+|simpl\w+"
    r"|automat\w+|reliab\w+|scal\w+|revenue|growth|queues?|cach\w+|retr(?:y|ies)|fix\w*|upgrad\w+",
    Signal.EVIDENCE: r"measured|benchmark\w*|metrics?|survey\w*|proven|evidence|\d+(?:\.\d+)? ?%",
    Signal.SAFEGUARD: r"pilot|trial|roll ?back|backups?|reversible|gradual\w*|canary|staged"
    r"|feature flags?|test(?:s|ed|ing)?|reviews?|monitoring|encryption|audit\w*",
    Signal.HAZARD: r"delet\w+|drop|wip(?:e|ing)|irreversibl\w+|production|plain ?text|passwords?"
    r"|untested|unencrypted|illegal\w*|outages?|breach\w*|data loss|layoffs?|risky|unsafe",
    Signal.EXPENSE: r"expensive|costly|hir(?:e|ing)|buy|purchase|licen[cs]es?|million|vendor|debt",
    Signal.HASTE: r"today|tonight|tomorrow|immediately|asap|urgent\w*|friday|overnight|deadline",
    Signal.SPRAWL: r"rewrit\w+|from scratch|entire|everything|all at once|big.bang|overhaul",
}
_NEGATED = r"(?P<lacking>(?:no|not|without|skip\w*|disabl\w+|remov\w+) (?:any |a |the |our )?)?"
_PATTERNS = {
    signal: re.compile(rf"\b{_NEGATED}(?:{words})(?!\w)", re.IGNORECASE)
    for signal, words in _WORDS.items()
}

Found = dict[Signal, list[str]]


def signals_in(text: str) -> Found:
    """Up to three distinct mentions of each signal. Doing without a safeguard is a hazard."""
    found: Found = {signal: [] for signal in Signal}
    for signal, pattern in _PATTERNS.items():
        for match in pattern.finditer(text):
            if not match["lacking"]:
                found[signal].append(match[0].lower())
            elif signal is Signal.SAFEGUARD:
                found[Signal.HAZARD].append(match[0].lower())
    return {signal: list(dict.fromkeys(words))[:3] for signal, words in found.items()}
