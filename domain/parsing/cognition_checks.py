"""Checks that Wind, Wall and Door each argue in their own manner."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Cognition

OWN = {"wind": Cognition.PATHOS, "wall": Cognition.ETHOS, "door": Cognition.LOGOS}
SHORT_SYNTHESIS_CHARS = 100

_NUMBERED = re.compile(r"^[ \t]*\d+\.", re.MULTILINE)
_LISTED = re.compile(r"^[ \t]*(\d+\.|[-*])", re.MULTILINE)
_HEDGE = re.compile(r"\b(maybe|perhaps|could be|might be|seems|appears)\b")
_BLOCKED = re.compile(r"(\[verdict\]|verdict:)[\s:*]*blocked\b")
_BLOCK_NATURE = re.compile(r"block_nature::\s*(constraint|opportunity)")


class Finding(NamedTuple):
    hard: bool
    message: str


def declared(seat: str, cognition: str | None) -> Cognition | None:
    """The cognition to record. Other seats have none, whatever they claim."""
    if seat.casefold() not in OWN or not (cognition and cognition.strip()):
        return None
    try:
        return Cognition(cognition.strip())
    except ValueError:
        raise InvalidInput(f"A cognition is one of {', '.join(Cognition)}.") from None


def check_turn(seat: str, cognition: Cognition | None, text: str, *, strict: bool) -> list[str]:
    """The warnings. Under `strict`, a hard finding raises InvalidInput instead."""
    own = OWN.get(seat.casefold())
    if own is None or (cognition is None and not strict):
        return []
    if cognition is not own:
        return _warnings([Finding(True, f"{seat} must declare the cognition {own}")], strict)
    return _warnings(list(_CHECKS[own](text.casefold())), strict)


def check_synthesis(text: str, *, strict: bool) -> list[str]:
    if not strict and len(text.strip()) < SHORT_SYNTHESIS_CHARS:
        return []
    return _warnings(list(_logos(text.casefold())), strict)


def _warnings(findings: list[Finding], strict: bool) -> list[str]:
    if strict and (hard := [finding.message for finding in findings if finding.hard]):
        raise InvalidInput(f"Strict cognition refuses this: {'; '.join(hard)}.")
    return [finding.message for finding in findings]


def _pathos(text: str) -> Iterator[Finding]:
    listed = len(_LISTED.findall(text))
    if "?" not in text:
        if not listed:
            yield Finding(True, "PATHOS lays out options as a list, and there is none")
        yield Finding(True, "PATHOS asks at least one question, and there is none")
    elif listed < 2:
        yield Finding(False, "PATHOS would list at least two options")


def _ethos(text: str) -> Iterator[Finding]:
    findings = []
    if not re.search(r"\[verdict\]|verdict:", text[:200]):
        findings.append(Finding(True, "ETHOS gives its [VERDICT] in the first 200 characters"))
    if "[evidence]" not in text:
        findings.append(Finding(True, "ETHOS backs its verdict with [EVIDENCE]"))
    if not findings and _BLOCKED.search(text):
        if not _BLOCK_NATURE.search(text):
            findings.append(Finding(False, "A block says BLOCK_NATURE::CONSTRAINT or OPPORTUNITY"))
        if "remediation_request::" not in text:
            findings.append(Finding(False, "A block names its cure in REMEDIATION_REQUEST::"))
    if not findings and (hedge := _HEDGE.search(text)):
        findings.append(Finding(False, f"ETHOS would not be hedging ('{hedge[0]}')"))
    return iter(findings)


def _logos(text: str) -> Iterator[Finding]:
    if not _NUMBERED.search(text):
        yield Finding(True, "LOGOS reasons in numbered steps, and there are none")
    elif not re.search("tension|pattern|structure|clarity", text):
        yield Finding(False, "LOGOS would name the tension, pattern, structure or clarity it found")


_CHECKS = {Cognition.PATHOS: _pathos, Cognition.ETHOS: _ethos, Cognition.LOGOS: _logos}
