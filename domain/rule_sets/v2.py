"""Rules 2: an outcome answers what was asked, and a ballot counts only for what it picks."""

from collections.abc import Sequence
from dataclasses import replace

from moothall.domain.choices import Answer
from moothall.domain.debate.answers import ranked_by, seeks_answer, wordings
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.findings import merged_findings
from moothall.domain.debate.state import Debate
from moothall.domain.decision import counted_records
from moothall.domain.decision.chair_checks import is_only_a_refusal
from moothall.domain.decision.whole_record import WholeQuoter
from moothall.domain.events.fields import Dissent, Finding, QuestionType, Record
from moothall.domain.parsing import reply_parts, review_replies, short_answer
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.parsing.model_reply import field_name, strings
from moothall.domain.parsing.plain_pick import MAX_ITEMS, read_pick
from moothall.domain.parsing.ranking import read_ranking
from moothall.domain.parsing.record_fields import is_placeholder
from moothall.domain.prompts.render_v2 import RendererV2
from moothall.domain.protocols.definition import Form
from moothall.domain.review.checking import check_findings
from moothall.domain.rule_sets.v1 import RulesV1
from moothall.domain.texts import Reader, TextRef, refs_in
from moothall.domain.voting.answer_tally import AnswerTally, count_answers
from moothall.domain.voting.final_ballots import cast_in, unanimous_at_once
from moothall.domain.voting.meaning import with_meaning
from moothall.domain.voting.review_tally import ReviewTally, count_findings
from moothall.domain.voting.tally import Tally, count_ballots

_TYPES: dict[str, QuestionType] = {"yesno": "yes_no", "yes/no": "yes_no", "open": "open"}


class RulesV2(RulesV1):
    renders = RendererV2
    quotes = WholeQuoter
    pauses_in_any_silent_round = True
    asks_again_with_more_room = True

    def takes_vote(self, debate: Debate, form: Form) -> bool:
        if form is Form.PROPOSAL and (debate.opened.brief.unsettled or seeks_answer(debate)):
            return debate.protocol.verdict in ("majority", "answer")
        if form is Form.SYNTHESIS:
            return debate.protocol.has_a_decider
        return form.is_ballot or form is Form.ANSWER or super().takes_vote(debate, form)

    def speech_in(self, form: Form, said: str) -> str:
        if form is Form.ANSWER:
            return short_answer.whole_answer(said)
        if form is Form.FINDINGS:
            claims = review_replies.read_findings(said)
            return said if claims is None else review_replies.findings_in_words(said, claims)
        if fields := reply_parts.read_parts(form, said):
            return reply_parts.laid_out(form, fields) or short_answer.whole_answer(said)
        return said

    def read_ballot(self, said: str, options: Sequence[str], *, firmly: bool) -> Ballot | None:
        ballot = read_pick(said, options, firmly=firmly)
        return ballot and replace(ballot, rebuttals=_rebuttals_in(said))

    def asks_for_a_vote(self, debate: Debate, form: Form, said: str) -> bool:
        brief = debate.opened.brief
        if form is Form.PROPOSAL:
            taken_as = self.question_type_in(debate, form, said) or brief.question
            return taken_as != "open" and debate.protocol.verdict != "answer"
        return form not in (Form.ANSWER, Form.RANKING, Form.VERDICTS)

    def read_choice(
        self, debate: Debate, form: Form, seat: str, said: str, read: Reader
    ) -> Ballot | None:
        if form is Form.RANKING:
            return read_ranking(said, ranked_by(debate, seat))
        if form is Form.VERDICTS:
            return review_replies.read_verdicts(said, merged_findings(debate))
        if not debate.protocol.has(Form.ANSWER) or not (
            short := short_answer.read_short_answer(said)
        ):
            return None
        return Ballot(
            _as_answer(debate, short, read), write_in=short, rebuttals=_rebuttals_in(said)
        )

    def findings_in(
        self, draft: Draft, form: Form, seat: str, said: str, raw: TextRef
    ) -> tuple[Finding, ...] | None:
        claims = review_replies.read_findings(said) if form is Form.FINDINGS else None
        return None if claims is None else check_findings(draft, seat, claims, raw)

    def flaw_in_turn(self, form: Form, said: str) -> str | None:
        if form is Form.FINDINGS and review_replies.read_findings(said) is None:
            return "The reply is no JSON object whose `findings` have every field."
        answering = form in (Form.ANSWER, Form.PROPOSAL)
        if answering and is_only_a_refusal(self.speech_in(form, said)):
            return None if short_answer.read_short_answer(said) else "The reply only declines."
        return super().flaw_in_turn(form, said)

    def question_type_in(self, debate: Debate, form: Form, said: str) -> QuestionType | None:
        if form is not Form.PROPOSAL or not debate.opened.brief.unsettled:
            return None
        given = reply_parts.reply_object(said).get(field_name(reply_parts.QUESTION_TYPE.name))
        return _TYPES.get(field_name(str(given)))

    def count(self, debate: Debate) -> Tally:
        if debate.protocol.verdict == "review":
            return count_findings(debate)
        if seeks_answer(debate):
            return count_answers(debate)
        deciding = cast_in(debate, Form.RUN_OFF) or unanimous_at_once(debate)
        return with_meaning(debate, count_ballots(debate, deciding))

    def write_record(self, draft: Draft, tally: Tally) -> Record:
        if isinstance(tally, ReviewTally):
            return counted_records.review_record(draft, tally)
        if isinstance(tally, AnswerTally) and not draft.debate.last_turn(Form.RECORD):
            return counted_records.tie_record(draft, tally)
        return super().write_record(draft, tally)

    def minority_report(self, draft: Draft, tally: Tally) -> tuple[Dissent, ...]:
        if isinstance(tally, AnswerTally) and tally.method == "short_answers":
            return counted_records.dissenting_answers(draft, tally)
        return super().minority_report(draft, tally)


def _rebuttals_in(said: str) -> tuple[str, ...]:
    given = strings(reply_parts.reply_object(said).get(reply_parts.REBUTTALS.name))
    return tuple(each for each in given[:MAX_ITEMS] if not is_placeholder(each))


def _as_answer(debate: Debate, short: str, read: Reader) -> Answer:
    """It must be like every wording of an earlier one: "5" is like both "5 km" and "5 m"."""
    earlier = wordings(debate)
    bodies = read(refs_in(earlier))
    for index, refs in enumerate(earlier):
        known = [bodies.get(ref.commitment) for ref in refs if ref.commitment not in debate.erased]
        if known and all(words and short_answer.same_answer(short, words) for words in known):
            return Answer(answer=index)
    return Answer(answer=len(earlier))
