"""What rules 2 change in a prompt: the type of the question, what a vote does, and no filler."""

from collections.abc import Sequence
from dataclasses import replace

from moothall.domain.debate.attempts import ran_out_of_room
from moothall.domain.debate.question_type import is_open
from moothall.domain.parsing.reply_schemas import Part
from moothall.domain.prompts.render import Renderer
from moothall.domain.protocols.definition import Form
from moothall.domain.voting.tally import Tally

QUESTION_TYPE = Part(
    "question_type",
    'exactly "yes_no" if the one word yes or no would answer the question, in whatever language '
    'it is asked; otherwise "open", as for a task, a choice, or a what or how',
    one_of=("open", "yes_no"),
)
_ONE_REASON = Part(
    "reason",
    "one short sentence, with any condition; your last reply ran out of room before its vote",
    most_chars=300,
)


class RendererV2(Renderer):
    def parts(self) -> Sequence[Part]:
        parts = super().parts()
        if self.phase.form is Form.BALLOT and ran_out_of_room(self.debate, self.step, self.seat):
            return [_ONE_REASON]
        if self.phase.form is Form.RECORD:
            return [_may_be_empty(part) if part.is_list else part for part in parts]
        return [QUESTION_TYPE, *parts] if self._asks_for_the_type() else parts

    def meaning_of_votes(self) -> str:
        if self.motion != self.debate.opened.brief.topic:
            return (
                "support adopts the motion as it is written, even one that says not to act; "
                "conditional adopts it once your conditions are met; oppose rejects the motion"
            )
        if is_open(self.debate) and self.phase.form is Form.BALLOT:
            return (
                "support approves what is put before you, so that it goes ahead as it is; "
                "conditional approves it once your conditions are met; oppose rejects it"
            )
        meaning = "support means yes, conditional means yes on conditions, oppose means no"
        ignored = "; it is ignored if the question is open" if self._asks_for_the_type() else ""
        return meaning + ignored

    def result_of(self, tally: Tally) -> str:
        return "no majority" if tally.is_split else super().result_of(tally)

    def _asks_for_the_type(self) -> bool:
        unsettled = bool(self.debate.opened.brief.unsettled)
        return unsettled and self.takes_vote and self.phase.form is Form.PROPOSAL


def _may_be_empty(part: Part) -> Part:
    return replace(part, at_least=0, hint=f"{part.hint}; empty if the members named none")
