"""Reading stored replies again, to see whether what was recorded of them follows."""

from collections.abc import Iterable

from pydantic import Field

from moothall.domain.choices import Answer, Choice, Option, Ranking, Verdicts, Vote, name_of
from moothall.domain.debate.answers import ranked_by, wordings
from moothall.domain.debate.findings import merged_findings
from moothall.domain.debate.options import (
    ballot_options,
    offered,
    on_options,
    options_of,
    takes_write_ins,
)
from moothall.domain.debate.state import Debate
from moothall.domain.events import AttemptFailed, BallotCast, Contribution, TurnRecorded
from moothall.domain.events.fields import Fault
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.registry import RULE_SETS, latest_rules, rules_of
from moothall.domain.rule_sets.v1 import RulesV1
from moothall.domain.rules.record_turn import ballot_in, is_in_the_run_off, may_vote
from moothall.domain.texts import Bodies, TextRef, clean, cut_at_word, refs_in
from moothall.domain.values import MAX_TEXT_CHARS, Value


class Breach(Exception):
    """An event that the rules would not have written. Replay catches it and reports it."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


class Misread(Value):
    """A reply that its debate's rules read one way, and that the latest rules read another."""

    seq: int
    seat: str
    recorded: str | None = Field(description="Null if it was set aside as unclear.")
    today: str | None = Field(description="Null if the seat would be asked again.")


def _was_offered(debate: Debate, cast: BallotCast) -> bool:
    """What can be told of a choice with no words to read."""
    match debate.phase_of(cast.step).form, choice := cast.choice:
        case Form.ANSWER | Form.PROPOSAL, Answer(answer=index):
            return bool(cast.write_in) and 0 <= index <= len(wordings(debate))
        case Form.RANKING, Ranking(ranking=seats):
            others = set(ranked_by(debate, cast.seat).values())
            return 0 < len(seats) == len(others.intersection(seats))
        case Form.VERDICTS, Verdicts(confirms=confirms, rejects=rejects):
            numbers = confirms + rejects
            return len(numbers) == len(merged_findings(debate).keys() & numbers)
        case Form.ANSWER | Form.RANKING | Form.VERDICTS, _:
            return False
        case Form.RUN_OFF, _:
            return is_in_the_run_off(debate, choice)
    if cast.write_in:
        require(takes_write_ins(debate), "this protocol takes no write-in")
        return isinstance(choice, Option) and choice <= len(options_of(debate))
    return choice in (*offered(debate), Vote.OPPOSE)


class ReplyChecks:
    """`debate` is always the state just before the event in hand. Absent words prove nothing."""

    def __init__(self, debate: Debate, bodies: Bodies, misread: list[Misread]) -> None:
        self._debate = debate
        self._bodies = bodies
        self._misread = misread

    def turn(self, turn: TurnRecorded) -> bool:
        """Check its speech, and say whether a ballot must follow it."""
        debate, said = self._debate, self.said(turn.raw or turn.speech, bool(turn.call))
        if said is None:
            return False
        form = debate.phase_of(turn.step).form
        whole = rules_of(debate).speech_in(form, said) or said
        words = cut_at_word(whole, debate.opened.limits.chars or MAX_TEXT_CHARS)
        require(
            self._match([turn.speech], [words]),
            "the speech is not what its raw reply gives within the limit on length",
        )
        require(
            turn.takes_question_as == rules_of(debate).question_type_in(debate, form, said),
            "the type of the question is not the one that its raw reply gives",
        )
        cut_off = turn.truncated and turn.call
        if cut_off or not may_vote(debate, form, turn.seat) or self.missing_options():
            return False
        return self._read(turn, said) is not None

    def ballot(self, cast: BallotCast, *, by_model: bool) -> bool:
        """False if its words are gone, so that only its form could be checked."""
        debate = self._debate
        require(_was_offered(debate, cast), "the choice was not on the ballot")
        require(cast.raw, "the ballot has no raw reply")
        if cast.given:
            require(not by_model, "a model's vote is never given as a field")
            return True
        said = self.said(cast.raw, by_model)
        if said is None or self._lacks_words_for(cast):
            return False
        read = self._read(cast, said)
        if cast.unreadable:
            require(read is None, f"{cast.seat}'s clear vote was counted as unreadable")
            read = Ballot(Vote.OPPOSE, (said,))
        if read is None or read.choice != cast.choice:
            raise Breach(f"{cast.seat}'s ballot does not follow from its raw reply")
        require(
            self._match(filter(None, [cast.write_in]), filter(None, [read.write_in])),
            f"{cast.seat}'s answer is not that of its raw reply",
        )
        self._compare(cast, said, None if cast.unreadable else cast.choice)
        read = Ballot(read.choice) if cast.opening else read
        require(
            self._match(cast.reasons, read.reasons)
            and self._match(cast.rebuttals or (), read.rebuttals)
            and self._match(cast.conditions, read.conditions),
            f"{cast.seat}'s reasons or conditions are not those of its raw reply",
        )
        return True

    def refused_ballot(self, failure: AttemptFailed) -> bool:
        """False if the reply that was set aside is gone."""
        if failure.raw is None:
            require(failure.fault is not Fault.UNREADABLE, "the unreadable reply was not kept")
            return True
        said = self.said(failure.raw, by_model=True)
        if said is None or self.missing_options():
            return False
        require(
            failure.fault is Fault.CUT_OFF or self._read(failure, said) is None,
            f"{failure.seat}'s clear vote was set aside as {failure.fault}",
        )
        if failure.fault is Fault.UNREADABLE:
            self._compare(failure, said, None)
        return True

    def _lacks_words_for(self, cast: BallotCast) -> bool:
        """A ranking names no short answer, so it can be read without them."""
        return bool(self.missing_options()) and not isinstance(cast.choice, Ranking)

    def missing_options(self) -> list[TextRef]:
        """The options and short answers that could be read then, and are now gone."""
        debate = self._debate
        options = options_of(debate) if on_options(debate) or takes_write_ins(debate) else ()
        options += tuple(refs_in(wordings(debate)))
        gone = (option for option in options if option.commitment not in self._bodies)
        return [option for option in gone if option.commitment not in debate.erased]

    def said(self, raw: TextRef | None, by_model: bool) -> str | None:
        text = self._bodies.get(raw.commitment) if raw else None
        return rules_of(self._debate).split_thinking(text)[1] if text and by_model else text

    def _compare(self, event: Contribution, said: str, recorded: Choice | None) -> None:
        debate = self._debate
        if debate.opened.rules == latest_rules():
            return
        today = self._read(event, said, RULE_SETS[latest_rules()])
        choices = recorded, today.choice if today else None
        if choices[0] != choices[1]:
            options = ballot_options(debate, lambda _: self._bodies)
            then, now = (None if each is None else name_of(each, options) for each in choices)
            self._misread.append(
                Misread(seq=debate.version + 1, seat=event.seat, recorded=then, today=now)
            )

    def _read(self, event: Contribution, said: str, rules: RulesV1 | None = None) -> Ballot | None:
        debate, on_record = self._debate, not isinstance(event, TurnRecorded)
        return ballot_in(
            debate,
            event.step,
            event.seat,
            said,
            lambda _: self._bodies,
            on_record=on_record,
            rules=rules,
        )

    def _match(self, refs: Iterable[TextRef], words: Iterable[str]) -> bool:
        stored = [self._bodies.get(ref.commitment) for ref in refs]
        wanted = [clean(each[:MAX_TEXT_CHARS]) for each in words]
        return len(stored) == len(wanted) and all(
            one in (None, other) for one, other in zip(stored, wanted, strict=True)
        )
