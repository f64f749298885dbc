"""Every rule set, by the version that a debate's opening names."""

from moothall.domain.debate.state import Debate
from moothall.domain.errors import NewerVersion
from moothall.domain.rule_sets.v1 import RulesV1
from moothall.domain.rule_sets.v2 import RulesV2
from moothall.domain.voting.tally import Tally

RULE_SETS: dict[int, RulesV1] = {1: RulesV1(), 2: RulesV2()}


def latest_rules() -> int:
    """The version that a new debate opens under. A fork keeps that of its origin."""
    return max(RULE_SETS)


def rules_of(debate: Debate) -> RulesV1:
    if rules := RULE_SETS.get(debate.opened.rules):
        return rules
    raise NewerVersion(f"this debate, under rules {debate.opened.rules}")


def count(debate: Debate) -> Tally:
    """The debate's ballots, counted by its own rules."""
    return rules_of(debate).count(debate)
