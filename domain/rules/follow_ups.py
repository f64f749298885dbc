"""A follow-up: a debate whose seats are shown an earlier one's question and decision."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from moothall.domain.choices import Option, Outcome
from moothall.domain.debate.answers import short_answers
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.options import options_of
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Refused
from moothall.domain.events import DebateSuperseded
from moothall.domain.events.fields import Copied, Earlier
from moothall.domain.lifecycle import Status
from moothall.domain.rule_sets.registry import count
from moothall.domain.rules.sign_off import standing_of
from moothall.domain.texts import Reader, TextRef, refs_in
from moothall.domain.voting.answer_tally import AnswerTally
from moothall.domain.voting.review_tally import ReviewTally

ERASED_IN_EARLIER = "Erased in the debate that this one follows."

_Part = Literal["question", "answer", "condition", "decision"]


class Followed(NamedTuple):
    debate: Debate
    read: Reader
    supersedes: bool


def copy_decision(draft: Draft, followed: Followed) -> Earlier:
    earlier, concluded = followed.debate, followed.debate.conclusion
    gone = "deleted" if earlier.deleted else "expired" if earlier.expired_at else None
    if gone or concluded is None or concluded.event.status is Status.EXHAUSTED:
        standing = gone or earlier.status
        raise Refused(f"The earlier debate is {standing}, and has no decision to follow.")
    parts = list(dict.fromkeys(_parts(earlier)))
    bodies, outcome = followed.read(refs_in(parts)), concluded.event.outcome
    # Rules 1 said `go` and `stop` of a seat's motion too, which would mislead here.
    plain = isinstance(outcome, Outcome) and count(earlier).motion == earlier.opened.brief.topic
    return Earlier(
        stream=earlier.stream,
        supersedes=followed.supersedes,
        outcome=outcome if plain else None,
        withdrawn=earlier.status is Status.FORCE_CLOSED,
        copies=tuple(
            Copied(part=part, text=draft.keep(bodies[ref.commitment]), of=ref.commitment)
            for part, ref in parts
            if ref.commitment in bodies
        ),
    )


def _parts(debate: Debate) -> Iterator[tuple[_Part, TextRef]]:
    assert debate.conclusion is not None
    concluded, topic, tally = debate.conclusion.event, debate.opened.brief.topic, count(debate)
    yield "question", topic
    if isinstance(concluded.outcome, Option):
        yield "answer", options_of(debate)[concluded.outcome]
    elif isinstance(tally, AnswerTally) and tally.winner and tally.winner in tally.held:
        yield "answer", short_answers(debate)[tally.held[tally.winner].answer]
    elif concluded.outcome in (Outcome.GO, Outcome.ANSWERED) and tally.motion not in (
        topic,
        concluded.synthesis,
    ):
        yield "answer", tally.motion
    yield from (("condition", ref) for ref in tally.conditions)
    record = concluded.record
    decided = [record and [record.summary, record.full_answer], concluded.synthesis]
    if isinstance(tally, ReviewTally):
        decided += [f.finding.worst.problem for f in tally.findings if f.standing == "confirmed"]
    yield from (("decision", ref) for ref in refs_in(decided))


def copies_of(follow_up: Debate, erased: Collection[str]) -> list[TextRef]:
    """Those of the earlier debate's erased texts that this one still has."""
    earlier = follow_up.opened.brief.follows
    copies = (copy.text for copy in (earlier.copies if earlier else ()) if copy.of in erased)
    return [ref for ref in copies if ref.commitment not in follow_up.erased]


def superseded_by_deciding(debate: Debate) -> str | None:
    """The stream that it replaces, once it has any approvals that it needs.

    A fork is only a trial, and a split no decision.
    """
    earlier = debate.opened.brief.follows
    if (
        debate.opened.approvals
        and (standing := standing_of(debate))
        and standing.state != "approved"
    ):
        return None
    decided = debate.status is Status.DECIDED and not (debate.forked or count(debate).is_split)
    return earlier.stream if earlier and earlier.supersedes and decided else None


def may_supersede(follow_up: Debate, earlier: Debate) -> bool:
    """What keyword rules decided never replaces a real decision, and nothing replaces one twice."""
    done = any(each.event == DebateSuperseded(by=follow_up.stream) for each in earlier.history)
    return not done and (earlier.offline or not follow_up.offline)


def supersede(draft: Draft, by: str) -> None:
    draft.record(DebateSuperseded(by=by))
