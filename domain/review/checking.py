"""Turning a seat's claims into findings: placed in the context or set aside, and merged."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.findings import every_finding
from moothall.domain.events.fields import Finding
from moothall.domain.parsing.review_replies import Claim
from moothall.domain.review.files import UNNAMED
from moothall.domain.review.quotations import Material, Place
from moothall.domain.texts import TextRef, refs_in

_WORD = re.compile(r"\w{4,}")
_ALIKE = 0.5  # the share of the shorter wording's words that the other has too


class _Known(NamedTuple):
    seat: str
    finding: Finding
    words: set[str]


def check_findings(
    draft: Draft, seat: str, claims: Sequence[Claim], raw: TextRef
) -> tuple[Finding, ...]:
    debate = draft.debate
    context, earlier = debate.opened.brief.context, every_finding(debate)
    bodies = draft.read(refs_in([context, [finding.problem for _, finding in earlier]]))

    def words(ref: TextRef | None) -> str:
        return bodies.get(ref.commitment, "") if ref and ref.commitment not in debate.erased else ""

    material = Material([(words(each.name) or UNNAMED, words(each.body)) for each in context])
    known = [_Known(by, f, _words(words(f.problem))) for by, f in earlier if f.number]
    findings = []
    for claim in claims:
        place = material.find(claim.quote, claim.file, claim.line)
        finding = Finding(
            severity=claim.severity,
            problem=draft.keep(claim.problem, raw),
            quote=draft.keep(claim.quote, raw),
            file=draft.keep(place.path if place else claim.file, raw),
            line=place.line if place else claim.line,
            last_line=place.last_line if place else None,
            within=place.within if place else None,
            number=_number(seat, place, _words(claim.problem), known) if place else None,
        )
        findings.append(finding)
        known += [_Known(seat, finding, _words(claim.problem))] if place else []
    return tuple(findings)


def _number(seat: str, place: Place, words: set[str], known: Sequence[_Known]) -> int:
    """That of a duplicate, or else the next. A seat's own two findings on a line stay two."""
    own = {each.finding.number for each in known if each.seat == seat}
    duplicates = []
    for other in known:
        first, last, number = (
            other.finding.line or 0,
            other.finding.last_line or 0,
            other.finding.number,
        )
        if other.finding.within != place.within or first > place.last_line or last < place.line:
            continue
        likeness = len(words & other.words) / max(min(len(words), len(other.words)), 1)
        alike = first == place.line or likeness >= _ALIKE
        if (number not in own and alike) or (other.seat == seat and words == other.words):
            duplicates.append((-likeness, number or 0))
    newest = max((each.finding.number or 0 for each in known), default=0)
    return min(duplicates)[1] if duplicates else newest + 1


def _words(problem: str) -> set[str]:
    return set(_WORD.findall(problem.casefold()))
