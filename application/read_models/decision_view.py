"""The view of a decision."""

from moothall.application.messages import views
from moothall.application.read_models import documents
from moothall.application.read_models.words import Words
from moothall.domain.choices import Outcome, Result, name_of
from moothall.domain.events.fields import Record
from moothall.domain.lifecycle import Status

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
    options = words.options(state.brief.options) if state.on_options else []
    votes = {seat: name_of(choice, options) for seat, choice in vote.votes}
    motion, synthesis = words.if_any(vote.motion), words.if_any(decision.synthesis)
    summary = (" " if decision.vote else "\n\n").join(words.each(record.summary)) or synthesis or ""
    answers_question = state.brief.question == "yes_no" and motion == debate.topic
    risks, actions = words.each(record.risks), words.each(record.actions)
    executive = views.Executive(
        decision=_ANSWERS.get(decision.outcome) if answers_question else debate.outcome,
        why=words.each(record.why),
        top_risks=risks[:3],
        top_actions=actions[:5],
        stop_go_criteria=" ".join(words.each(record.stop_go_criteria)),
    )
    return views.Decision(
        outcome=debate.outcome,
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
        rationale=" ".join(words.each(record.rationale)),
        tradeoffs=words.each(record.tradeoffs),
        risks=risks,
        actions=actions,
        executive=executive if record.why else None,
        worded_by=decision.record.worded_by if decision.record else None,
        offline=state.offline,
        withdrawn=state.status is Status.FORCE_CLOSED,
        decided_at=decision.decided_at,
    )
