"""Looking for a reviewer's quotations again, to see whether its stored findings follow."""

from collections.abc import Collection

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.findings import every_finding
from moothall.domain.events import TurnRecorded
from moothall.domain.events.fields import Finding
from moothall.domain.protocols.definition import Form
from moothall.domain.replay.reply_checks import require
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.texts import TextRef, refs_in


def findings_follow(
    draft: Draft, turn: TurnRecorded, said: str | None, gone: Collection[str]
) -> bool:
    """False if words that they rest on are gone, so that only their form could be checked."""
    debate = draft.debate
    form, context = debate.phase_of(turn.step).form, debate.opened.brief.context
    require((turn.findings is None) != (form is Form.FINDINGS), "findings are missing or not due")
    if turn.findings is None:
        return True
    for each in turn.findings:
        placed = each.within is not None and 0 <= each.within[0] < len(context)
        require(
            placed == (each.number is not None), "a finding stands with no place in the context"
        )
    needed = refs_in([context, [each.problem for _, each in every_finding(debate)]])
    if said is None or any(
        ref.commitment in gone for ref in needed if ref.commitment not in debate.erased
    ):
        return False
    due = rules_of(debate).findings_in(draft, form, turn.seat, said, turn.raw or turn.speech)
    require(
        due is not None
        and [_spelled(draft, f) for f in due] == [_spelled(draft, f) for f in turn.findings],
        f"{turn.seat}'s findings do not follow from its raw reply and the context",
    )
    return True


def _spelled(draft: Draft, finding: Finding) -> list[object]:
    bodies = draft.read(refs_in(finding))
    return [bodies.get(v.commitment) if isinstance(v, TextRef) else v for _, v in finding]
