"""Reading stored replies again, to see whether what was recorded of them follows."""

from collections.abc import Iterable

from moothall.domain.choices import Vote
from moothall.domain.debate.options import offered, on_options
from moothall.domain.debate.state import Debate
from moothall.domain.events import AttemptFailed, BallotCast, Contribution, TurnRecorded
from moothall.domain.events.fields import Fault
from moothall.domain.parsing.ballot import Ballot
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.record_turn import ballot_in, may_vote
from moothall.domain.texts import Bodies, TextRef, clean, cut_at_word
from moothall.domain.values import MAX_TEXT_CHARS


class Breach(Exception):
    """An event that the rules would not have written. Replay catches it and reports it."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


class ReplyChecks:
    """`debate` is always the state just before the event in hand. Absent words prove nothing."""

    def __init__(self, debate: Debate, bodies: Bodies) -> None:
        self._debate = debate
        self._bodies = bodies

    def turn(self, turn: TurnRecorded) -> bool:
        """Check its speech, and say whether a ballot must follow it."""
        debate, said = self._debate, self._said(turn.raw or turn.speech, bool(turn.call))
        if said is None:
            return False
        form = debate.phase_of(turn.step).form
        whole = rules_of(debate).speech_in(form, said) or said
        words = cut_at_word(whole, debate.opened.limits.chars or MAX_TEXT_CHARS)
        require(
            self._match([turn.speech], [words]),
            "the speech is not what its raw reply gives within the limit on length",
        )
        cut_off = turn.truncated and turn.call
        if cut_off or not may_vote(debate, form, turn.seat) or self.missing_options():
            return False
        return self._read(turn, said) is not None

    def ballot(self, cast: BallotCast, *, by_model: bool) -> bool:
        """False if its words are gone, so that only its form could be checked."""
        require(
            cast.choice in (*offered(self._debate), Vote.OPPOSE), "the choice was not on the ballot"
        )
        require(cast.raw, "the ballot has no raw reply")
        said = self._said(cast.raw, by_model)
        if said is None or self.missing_options():
            return False
        read = self._read(cast, said)
        if cast.unreadable:
            require(read is None, f"{cast.seat}'s clear vote was counted as unreadable")
            read = Ballot(Vote.OPPOSE, (said,))
        if read is None or read.choice != cast.choice:
            raise Breach(f"{cast.seat}'s ballot does not follow from its raw reply")
        read = Ballot(read.choice) if cast.opening else read
        require(
            self._match(cast.reasons, read.reasons)
            and self._match(cast.conditions, read.conditions),
            f"{cast.seat}'s reasons or conditions are not those of its raw reply",
        )
        return True

    def refused_ballot(self, failure: AttemptFailed) -> bool:
        """False if the reply that was set aside is gone."""
        if failure.raw is None:
            require(failure.fault is not Fault.UNREADABLE, "the unreadable reply was not kept")
            return True
        said = self._said(failure.raw, by_model=True)
        if said is None or self.missing_options():
            return False
        require(
            failure.fault is Fault.CUT_OFF or self._read(failure, said) is None,
            f"{failure.seat}'s clear vote was set aside as {failure.fault}",
        )
        return True

    def missing_options(self) -> list[TextRef]:
        """The options that a voter could read then, and that are now erased or withheld."""
        debate = self._debate
        options = debate.opened.brief.options if on_options(debate) else ()
        gone = (option for option in options if option.commitment not in self._bodies)
        return [option for option in gone if option.commitment not in debate.erased]

    def _said(self, raw: TextRef | None, by_model: bool) -> str | None:
        text = self._bodies.get(raw.commitment) if raw else None
        return rules_of(self._debate).split_thinking(text)[1] if text and by_model else text

    def _read(self, event: Contribution, said: str) -> Ballot | None:
        debate, on_record = self._debate, not isinstance(event, TurnRecorded)
        return ballot_in(
            debate, event.step, event.seat, said, lambda _: self._bodies, on_record=on_record
        )

    def _match(self, refs: Iterable[TextRef], words: Iterable[str]) -> bool:
        stored = [self._bodies.get(ref.commitment) for ref in refs]
        wanted = [clean(each[:MAX_TEXT_CHARS]) for each in words]
        return len(stored) == len(wanted) and all(
            one in (None, other) for one, other in zip(stored, wanted, strict=True)
        )
