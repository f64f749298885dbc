"""The view of a decision."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from moothall.application.messages import views
from moothall.application.read_models import documents
from moothall.application.read_models.words import Words
from moothall.domain.choices import Outcome, Result, name_of
from moothall.domain.events.fields import Record
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.plain_pick import opens_with_a_rejection
from moothall.domain.texts import distinct, shorten

_ANSWERS: dict[Result | None, str] = {
    Outcome.GO: "yes",
    Outcome.ITERATE: "conditional",
    Outcome.STOP: "no",
}
_NO_VOTE = documents.Count(
    motion=None, counts=(), confidence=None, absent=(), votes=(), changes=(), unreadable=()
)
_SUMMARY_CHARS = 300
_NO_RECORD = Record(worded_by="code", summary=())


def decision_view(
    decision: documents.Decision, state: documents.State, debate: views.DebateSummary, words: Words
) -> views.Decision:
    vote, record = decision.vote or _NO_VOTE, decision.record or _NO_RECORD
    options, shorts = words.options(state.on_ballot), words.answers(state.short_answers)
    named = partial(name_of, options=options, answers=shorts)
    votes = {seat: named(choice) for seat, choice in vote.votes}
    answers = [
        views.PlacedAnswer(
            seat=a.seat, place=a.place, short=a.short and named(a.short), turn=a.turn
        )
        for a in vote.answers or ()
    ]
    findings = _findings(vote, words)
    motion, synthesis = words.if_any(vote.motion), words.if_any(decision.synthesis)
    summary = (_joined if decision.vote else "\n\n".join)(words.each(record.summary))
    summary = summary or (shorten(synthesis or "", _SUMMARY_CHARS) if answers else synthesis or "")
    carried = state.on_motion and decision.outcome in (Outcome.GO, Outcome.ANSWERED)
    short = answers[0].short if answers and decision.outcome else None
    risks, actions = words.each(record.risks), words.each(record.actions)
    executive = views.Executive(
        decision=_in_a_word(decision, state, debate.outcome),
        why=words.each(record.why),
        top_risks=risks[:3],
        top_actions=actions[:5],
        stop_go_criteria=" ".join(words.each(record.stop_go_criteria)),
    )
    return views.Decision(
        sign_off=state.sign_off and _sign_offs(state.sign_off, words),
        outcome=debate.outcome,
        answer=motion if carried else short,
        conditions=_most_asked_first(words.each(vote.conditions)),
        majority=decision.outcome is not None and not state.split,
        rejects=not decision.vote and opens_with_a_rejection(synthesis or ""),
        on_motion=state.on_motion,
        motion=motion,
        tally={standing: len(each) for standing, each in findings.items()}
        if vote.method == "findings"
        else {named(choice): n for choice, n in vote.counts},
        confidence=vote.confidence,
        absent=vote.absent,
        votes=votes,
        changed_votes=[
            views.ChangedVote(seat=seat, opening=named(first), final=named(final))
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
        method=vote.method or ("votes" if decision.vote else None),
        answers=answers,
        findings=findings["confirmed"],
        disputed_findings=findings["disputed"],
        rejected_findings=findings["rejected"],
        set_aside_findings=findings["set aside"],
        synthesis=synthesis or _whole_answer(vote, record, words) or summary,
        summary=summary,
        alternatives=words.each(record.alternatives or ()),
        open_questions=words.each(record.open_questions or ()),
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


def _whole_answer(vote: documents.Count, record: Record, words: Words) -> str:
    """The chair's or, where no answer won, each of those that tied."""
    tied = [f"### {a.seat}\n\n{words.of(a.whole)}" for a in vote.answers or () if a.whole]
    return "\n\n".join(tied or words.each(record.full_answer or ()))


def _findings(vote: documents.Count, words: Words) -> dict[str, list[views.ReviewFinding]]:
    return {
        standing: [
            _finding(finding, words)
            for finding in vote.findings or ()
            if finding.standing == standing
        ]
        for standing in ("confirmed", "disputed", "rejected", "set aside")
    }


def _finding(finding: documents.Finding, words: Words) -> views.ReviewFinding:
    fields = words.fields(finding, views.ReviewFinding)
    _, *others = dict.fromkeys([fields["problem"], *fields["other_wordings"]])
    return views.ReviewFinding(**fields | {"other_wordings": others})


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


def _sign_offs(stored: documents.SignOffs, words: Words) -> views.SignOffs:
    signed = [words.fields(each, views.Signature) for each in stored.signatures]
    return views.SignOffs(**dict(stored) | {"signatures": signed})
