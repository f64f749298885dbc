"""The view of a decision."""

from collections import Counter
from collections.abc import Sequence

from moothall.application.messages import views
from moothall.application.read_models import documents
from moothall.application.read_models.words import Words
from moothall.domain.choices import Outcome, Result, name_of
from moothall.domain.events.fields import Record
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.plain_pick import opens_with_a_rejection
from moothall.domain.texts import distinct

_ANSWERS: dict[Result | None, str] = {
    Outcome.GO: "yes",
    Outcome.ITERATE: "conditional",
    Outcome.STOP: "no",
}
_NO_VOTE = documents.Count(
    motion=None, counts=(), confidence=None, absent=(), votes=(), changes=(), unreadable=()
)
_NO_RECORD = Record(worded_by="code", summary=())


def decision_view(
    decision: documents.Decision, state: documents.State, debate: views.DebateSummary, words: Words
) -> views.Decision:
    vote, record = decision.vote or _NO_VOTE, decision.record or _NO_RECORD
    options = words.options(state.on_ballot)
    votes = {seat: name_of(choice, options) for seat, choice in vote.votes}
    motion, synthesis = words.if_any(vote.motion), words.if_any(decision.synthesis)
    summary = (_joined if decision.vote else "\n\n".join)(words.each(record.summary))
    summary = summary or synthesis or ""
    carried = state.on_motion and decision.outcome in (Outcome.GO, Outcome.ANSWERED)
    risks, actions = words.each(record.risks), words.each(record.actions)
    executive = views.Executive(
        decision=_in_a_word(decision, state, debate.outcome),
        why=words.each(record.why),
        top_risks=risks[:3],
        top_actions=actions[:5],
        stop_go_criteria=" ".join(words.each(record.stop_go_criteria)),
    )
    return views.Decision(
        outcome=debate.outcome,
        answer=motion if carried else None,
        conditions=_most_asked_first(words.each(vote.conditions)),
        majority=decision.outcome is not None and not state.split,
        rejects=not decision.vote and opens_with_a_rejection(synthesis or ""),
        on_motion=state.on_motion,
        motion=motion,
        tally={name_of(choice, options): n for choice, n in vote.counts},
        confidence=vote.confidence,
        absent=vote.absent,
        votes=votes,
        changed_votes=[
            views.ChangedVote(
                seat=seat, opening=name_of(first, options), final=name_of(final, options)
            )
            for seat, first, final in vote.changes
        ],
        minority_report=[
            views.Dissent(
                **words.fields(dissent, views.Dissent),
                vote=votes[dissent.seat],
                unreadable=dissent.seat in vote.unreadable,
            )
            for dissent in decision.dissent
            if vote.dissenters is None or dissent.seat in vote.dissenters
        ],
        synthesis=synthesis or summary,
        summary=summary,
        rationale=_joined(words.each(record.rationale)),
        tradeoffs=words.each(record.tradeoffs),
        risks=risks,
        actions=actions,
        executive=executive if decision.vote and decision.record else None,
        worded_by=decision.record.worded_by if decision.record else None,
        offline=state.offline,
        withdrawn=state.status is Status.FORCE_CLOSED,
        decided_at=decision.decided_at,
    )


def _in_a_word(
    decision: documents.Decision, state: documents.State, name: str | None
) -> str | None:
    if state.split:
        return None
    yes_or_no = decision.vote and decision.vote.yes_or_no
    return _ANSWERS.get(decision.outcome, name) if yes_or_no else name


def _joined(pieces: Sequence[str]) -> str:
    """Sentences run on, but a piece of several lines may hold a block, and so stands apart."""
    return ("\n\n" if any("\n" in piece for piece in pieces) else " ").join(pieces)


def _most_asked_first(conditions: Sequence[str]) -> list[str]:
    times = Counter(condition.casefold().rstrip(".") for condition in conditions)
    return sorted(distinct(conditions, str), key=lambda each: -times[each.casefold().rstrip(".")])
