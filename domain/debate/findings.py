"""A review's findings so far."""

from collections import defaultdict
from dataclasses import dataclass
from typing import get_args

from moothall.domain.debate.state import Debate
from moothall.domain.events.fields import Finding, Severity

WORST_FIRST: tuple[Severity, ...] = get_args(Severity)


@dataclass(frozen=True)
class Merged:
    """One problem, as each seat that raised it put it."""

    raised: tuple[tuple[str, Finding], ...]

    @property
    def worst(self) -> Finding:
        """It speaks for the others, so that a milder duplicate never hides a blocker."""
        findings = (finding for _, finding in self.raised)
        return min(findings, key=lambda finding: WORST_FIRST.index(finding.severity))

    @property
    def seats(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(seat for seat, _ in self.raised))


def every_finding(debate: Debate) -> list[tuple[str, Finding]]:
    turns = (turn.event for turn in debate.turns)
    return [(turn.seat, finding) for turn in turns for finding in turn.findings or ()]


def merged_findings(debate: Debate) -> dict[int, Merged]:
    """By number, those whose quotation is in the context."""
    groups: dict[int, list[tuple[str, Finding]]] = defaultdict(list)
    for seat, finding in every_finding(debate):
        if finding.number is not None:
            groups[finding.number].append((seat, finding))
    return {number: Merged(tuple(raised)) for number, raised in groups.items()}
