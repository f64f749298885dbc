"""A review's findings as SARIF 2.1.0, which code scanning services and editors read."""

import re
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from moothall.adapters.formats.outcomes import finding_words, headline
from moothall.application.messages.views import DebateView, ReviewFinding
from moothall.domain.errors import Refused

_RULES = {
    "blocker": ("error", "It must not go ahead like this."),
    "major": ("warning", "It should be mended soon."),
    "minor": ("note", "It could be better."),
}


def to_sarif(debate: DebateView) -> dict[str, Any]:
    """Rejected findings and those that were set aside are left out."""
    decision = debate.decision
    if decision is None or decision.method != "findings":
        raise Refused("Only a review that has concluded can be exported as SARIF.")
    rules = [{"id": name, "shortDescription": {"text": text}} for name, (_, text) in _RULES.items()]
    disputed = {"kind": "review", "level": "none"}  # for a person to decide
    run = {
        "tool": {"driver": {"name": "Moothall", "version": version("moothall"), "rules": rules}},
        "results": [
            *map(_result, decision.findings),
            *(_result(finding) | disputed for finding in decision.disputed_findings),
        ],
        "properties": {
            "debate": debate.id,
            "head": debate.head,
            "outcome": headline(decision),
            "offline": debate.offline,
            "withdrawn": decision.withdrawn,
        },
    }
    return {"version": "2.1.0", "runs": [run]}


def _result(finding: ReviewFinding) -> dict[str, Any]:
    place = {
        "artifactLocation": {"uri": quote(finding.file)},
        "region": {"startLine": finding.line or 1, "snippet": {"text": finding.quote}},
    }
    return {
        "ruleId": finding.severity,
        "level": _RULES[finding.severity][0],
        # Brackets would make a link of a model's words.
        "message": {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", finding_words(finding))},
        "locations": [{"physicalLocation": place}],
        "properties": {"confirmedBy": finding.confirmed_by, "rejectedBy": finding.rejected_by},
    }
