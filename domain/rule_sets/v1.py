"""Rules 1. They are released, so nothing that they call may change, its faults included."""

from collections.abc import Sequence

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.decision import chair_checks, record
from moothall.domain.events.fields import Dissent, Finding, QuestionType, Record, Shown, Step
from moothall.domain.parsing import ballot, model_reply, reply_schemas
from moothall.domain.prompts import render
from moothall.domain.prompts.prompt import Prompt
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import Reader, TextRef
from moothall.domain.voting.tally import Tally, count_ballots


class RulesV1:
    """A later set is a subclass that overrides only what differs."""

    renders: type[render.Renderer] = render.Renderer
    quotes: type[record.Quoter] = record.Quoter
    pauses_in_any_silent_round = False
    """Otherwise only a silent first round pauses the run, and a later one is the last."""
    asks_again_with_more_room = False
    """After a reply that was cut off before it said anything, or before its vote."""

    def prompt(
        self, debate: Debate, step: Step, seat: str, read: Reader, room: int | None = None
    ) -> Prompt:
        """With `room`, it is fitted to that many tokens, and `shown` says what was lost."""
        return self.renderer(debate, step, seat, read).fitted(room)

    def past_prompt(
        self, then: Debate, step: Step, seat: str, read: Reader, shown: Shown
    ) -> Prompt:
        """`then` is the debate as of `shown`. A text that `read` lacks is marked as erased."""
        return self.renderer(then, step, seat, read).as_shown(shown)

    def renderer(self, debate: Debate, step: Step, seat: str, read: Reader) -> render.Renderer:
        takes_vote = self.takes_vote(debate, debate.phase_of(step).form)
        return self.renders(debate, step, seat, read, self.count, takes_vote=takes_vote)

    def takes_vote(self, debate: Debate, form: Form) -> bool:
        """A blind proposal carries an opening ballot when the question is itself the motion."""
        stated = debate.opened.brief.question != "open" and debate.protocol.verdict == "majority"
        return form in (Form.BALLOT, Form.POSITION) or (form is Form.PROPOSAL and stated)

    def split_thinking(self, reply: str) -> tuple[str, str]:
        """A model's reasoning, and what it went on to say."""
        return model_reply.split_thinking(reply)

    def speech_in(self, form: Form, said: str) -> str:
        """What others will read: a structured reply laid out as text, anything else as it is."""
        fields = reply_schemas.read_fields(form, said)
        return said if fields is None else reply_schemas.as_speech(form, fields)

    def read_ballot(
        self, said: str, options: Sequence[str], *, firmly: bool
    ) -> ballot.Ballot | None:
        return ballot.read_ballot(said, options, firmly=firmly)

    def asks_for_a_vote(self, debate: Debate, form: Form, said: str) -> bool:
        """Otherwise the reply's choice, if it has one, is found by `read_choice`."""
        return True

    def read_choice(
        self, debate: Debate, form: Form, seat: str, said: str, read: Reader
    ) -> ballot.Ballot | None:
        return None

    def findings_in(
        self, draft: Draft, form: Form, seat: str, said: str, raw: TextRef
    ) -> tuple[Finding, ...] | None:
        return None

    def flaw_in_turn(self, form: Form, said: str) -> str | None:
        """Why the seat must be asked again."""
        return (
            "The reply is no motion." if form is Form.MOTION and not self.is_motion(said) else None
        )

    def question_type_in(self, debate: Debate, form: Form, said: str) -> QuestionType | None:
        """What a reply says of an unsettled question."""
        return None

    def is_motion(self, said: str) -> bool:
        return chair_checks.is_motion(said)

    def flaw_in_record(self, draft: Draft, said: str) -> str | None:
        return chair_checks.flaw_in_record(self.quotes(draft), self.count(draft.debate), said)

    def flaw_in_summary(self, debate: Debate, summary: str) -> str | None:
        return chair_checks.flaw_in_summary(self.count(debate), summary)

    def count(self, debate: Debate) -> Tally:
        return count_ballots(debate)

    def write_record(self, draft: Draft, tally: Tally) -> Record:
        return record.write_record(self.quotes(draft), tally)

    def minority_report(self, draft: Draft, tally: Tally) -> tuple[Dissent, ...]:
        return record.minority_report(self.quotes(draft), tally)

    def last_positions(self, draft: Draft) -> Record:
        return record.last_positions(self.quotes(draft))
