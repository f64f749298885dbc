"""Rules 2: an outcome answers what was asked, and a ballot counts only for what it picks."""

from collections.abc import Sequence

from moothall.domain.debate.state import Debate
from moothall.domain.decision.whole_record import WholeQuoter
from moothall.domain.events.fields import QuestionType
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.parsing.loose_json import mended
from moothall.domain.parsing.model_reply import field_name, find_objects
from moothall.domain.parsing.plain_pick import read_pick
from moothall.domain.prompts.render_v2 import QUESTION_TYPE, RendererV2
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.v1 import RulesV1
from moothall.domain.voting.meaning import with_meaning
from moothall.domain.voting.tally import Tally

_TYPES: dict[str, QuestionType] = {"yesno": "yes_no", "yes/no": "yes_no", "open": "open"}


class RulesV2(RulesV1):
    renders = RendererV2
    quotes = WholeQuoter
    pauses_in_any_silent_round = True
    asks_again_with_more_room = True

    def takes_vote(self, debate: Debate, form: Form) -> bool:
        if form is Form.PROPOSAL and debate.opened.brief.unsettled:
            return debate.protocol.verdict == "majority"
        if form is Form.SYNTHESIS:
            return debate.protocol.has_a_decider
        return super().takes_vote(debate, form)

    def speech_in(self, form: Form, said: str) -> str:
        strict = mended(said)
        speech = super().speech_in(form, strict)
        return said if speech == strict else speech

    def read_ballot(self, said: str, options: Sequence[str], *, firmly: bool) -> Ballot | None:
        return read_pick(said, options, firmly=firmly)

    def question_type_in(self, debate: Debate, form: Form, said: str) -> QuestionType | None:
        if form is not Form.PROPOSAL or not debate.opened.brief.unsettled:
            return None
        objects, key = find_objects(mended(said))[0], field_name(QUESTION_TYPE.name)
        return _TYPES.get(field_name(str(objects[-1].get(key)))) if objects else None

    def count(self, debate: Debate) -> Tally:
        return with_meaning(debate, super().count(debate))
