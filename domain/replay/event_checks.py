"""The checks of a replay: each event against what the rules allowed after those before it."""

from collections.abc import Callable, Collection, Sequence
from itertools import count as numbers
from typing import Any, Literal

from pydantic import Field

from moothall.domain import events, lifecycle
from moothall.domain.choices import Vote
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Fault, Origin, PauseCause
from moothall.domain.prompts.render import words_of
from moothall.domain.prompts.shown_events import events_shown
from moothall.domain.protocols.definition import Form
from moothall.domain.replay.finding_checks import findings_follow
from moothall.domain.replay.prompt_checks import PromptChecks
from moothall.domain.replay.reply_checks import Breach, Misread, ReplyChecks, require
from moothall.domain.rule_sets.registry import count, rules_of
from moothall.domain.rules import manual_turns, moderation, next_step, retention, runs, seat_owners
from moothall.domain.rules.advance import conclude
from moothall.domain.rules.fork import fork_of, imported_until
from moothall.domain.rules.hindsight import record_hindsight
from moothall.domain.rules.record_turn import is_opening, may_vote
from moothall.domain.rules.sign_off import sign_off
from moothall.domain.texts import SALT_BYTES, Bodies, refs_in
from moothall.domain.values import Value


class Unread(Value):
    """A ballot, a reply set aside in place of one, or a list of findings, taken as recorded."""

    seq: int
    seat: str
    what: Literal["vote", "findings"]
    why: Literal["erased", "withheld"]


class Unvouched(Value):
    source: str
    until: int = Field(description="Events up to this one retell another program's record.")


class EventChecks:
    """Checks each event in turn. `to_the_end` raises at the first bad one, and stops there."""

    def __init__(
        self, envelopes: Sequence[Envelope[Event]], bodies: Bodies, withheld: Collection[str]
    ) -> None:
        self.passed = self.reread = 0
        self.unread: list[Unread] = []
        self.misread: list[Misread] = []
        self.imported: Unvouched | None = None
        self.fork = fork_of(envelopes)
        self._envelopes, self._bodies, self._withheld = envelopes, bodies, withheld
        redactions = (e.event for e in envelopes if isinstance(e.event, events.TextsRedacted))
        self._gone = {*withheld, *(c for redaction in redactions for c in redaction.erased)}
        self.prompts = PromptChecks(envelopes, bodies, self._gone)
        self._run_began = 0
        self.wording_unchecked = False

    def to_the_end(self) -> None:
        require(self._envelopes, "the debate has no events")
        self._debate = debate = Debate.begin(self._envelopes[0])
        rules_of(debate)  # raises NewerVersion, before anything is held against unknown rules
        self._reader = ReplyChecks(debate, self._bodies, self.misread)
        retold = imported_until(self._envelopes)
        for envelope in self._envelopes:
            event = envelope.event
            require(envelope.seq == self.passed + 1, "the event is missing or out of place")
            for ref in refs_in(event):
                known = ref.commitment in self._bodies or ref.commitment in self._gone
                require(known, "a text is missing, and no redaction erased it")
            if self.passed:
                lifecycle.require(debate.status, event.lifecycle_trigger())
                if debate.imported and envelope.seq <= retold:
                    self._retold(event)
                elif check := _CHECKS.get(type(event)):
                    check(self, event)
                debate.apply(envelope)
            else:
                self._opened(debate.opened)
            self.prompts.passing(debate)
            self.passed += 1

    @property
    def _previous(self) -> Event:
        return self._debate.history[-1].event

    def _origin(self, own: Origin) -> Origin:
        return Origin.FORKED if self.fork and self.passed < self.fork.seq else own

    def _redo(self, decide: Callable[[Draft], None]) -> Draft:
        """What the rules write now, on a draft that is thrown away."""
        debate, salts = self._debate, numbers()
        draft = Draft(
            debate.stream,
            debate,
            at=debate.history[-1].at,
            actor=self._envelopes[self.passed].actor,
            new_salt=lambda: next(salts).to_bytes(SALT_BYTES, "big"),
            read_stored=lambda wanted: {c: self._bodies[c] for c in wanted if c in self._bodies},
        )
        decide(draft)
        return draft

    def _opened(self, opened: events.DebateOpened) -> None:
        seats = [seat.name for seat in opened.protocol.seats]
        require([h.seat for h in opened.holders] == seats, "the holders are not the seats'")

    def _import_began(self, event: events.DebateImported) -> None:
        debate = self._debate
        untouched = all(isinstance(e.event, events.RoleHandedOff) for e in debate.history[1:])
        require(untouched and not any(debate.holders.values()), "an import must open its debate")
        self.imported = Unvouched(source=event.source, until=imported_until(self._envelopes))

    def _retold(self, event: Event) -> None:
        """Check imported events: in any order, but with only the fields an import writes."""
        if isinstance(event, events.Contribution):
            claimed = event.origin is self._origin(Origin.IMPORTED) and not event.call
            require(claimed, "imported history claims to have happened here")
        elif isinstance(event, events.DebateConcluded) and event.outcome is not None:
            counted = count(self._debate).outcome
            require(event.outcome == counted, "the outcome does not follow from the ballots")

    def _forked(self, _: events.DebateForked) -> None:
        require(self.fork and self.fork.seq == self.passed + 1, "the debate was forked twice")

    def _looked_back(self, event: events.HindsightRecorded) -> None:
        self._redo(lambda draft: record_hindsight(draft, event.verdict, None))

    def _seat_given(self, event: events.SeatGiven) -> None:
        """The record does not say what scope the giver had."""
        self._redo(lambda d: seat_owners.give_seat(d, event.seat, event.owner, moderator=True))

    def _signed_off(self, event: events.SignedOff) -> None:
        self._redo(lambda draft: sign_off(draft, event.verdict, None))

    def _hold_placed(self, _: events.HoldPlaced) -> None:
        self._redo(lambda draft: retention.place_hold(draft, ""))

    def _hold_released(self, event: events.HoldReleased) -> None:
        self._redo(lambda draft: retention.release_hold(draft, event.hold, ""))

    def _expired(self, event: events.DebateExpired) -> None:
        self._redo(lambda draft: retention.expire(draft, event.erase_after))

    def _redacted(self, _: events.TextsRedacted) -> None:
        moderation.require_no_hold(self._debate)

    def _handed_off(self, event: events.RoleHandedOff) -> None:
        if event.by == "pick":
            require(event.seats, "nobody was picked")
            picked = self._redo(lambda d: manual_turns.pick_speaker(d, event.seats[0], exact=True))
            due = picked.events[0].event == event
        else:
            due = next_step.next_step(self._debate) == next_step.HandOff(
                event.step, event.seats, event.by
            )
        require(due, f"the floor was not due to {', '.join(event.seats) or 'anyone'}")

    def _entitled(self, event: events.Contribution) -> Form:
        debate, seat = self._debate, event.seat
        now = next_step.next_step(debate)
        if isinstance(now, next_step.AtLimit):
            raise Breach(f"the limit on {now.limit} had been reached")
        require(
            isinstance(now, next_step.Speak)
            and now.step == event.step
            and (seat in now.seats or not now.seats),
            f"{seat} did not have the floor",
        )
        origin = self._origin(Origin.RUNNER if event.call else Origin.SUBMITTED)
        require(event.origin is origin, f"its origin is {event.origin}, where {origin} was due")
        named = debate.protocol.seat_named(seat)
        holder = debate.holders[named.name] if named else None
        if event.call:
            require(holder and holder.name == event.model, f"{event.model} did not hold {seat}")
            self._fenced(event)
            self.prompts.check(event)
        else:
            require(holder is None, f"someone submitted for {seat}, which a model held")
            if origin is Origin.SUBMITTED:
                seat_owners.require_owner(debate, seat, self._envelopes[self.passed].actor.name)
        return debate.phase_of(event.step).form

    def _fenced(self, event: events.Contribution) -> None:
        assert event.call is not None
        debate, shown = self._debate, event.call.shown
        require(
            event.call.run == debate.run and 0 < self._run_began <= shown.as_of <= debate.version,
            "the reply belongs to a run that was not the current one",
        )
        since = (envelope.event for envelope in debate.history[shown.as_of :])
        erased = {c for e in since if isinstance(e, events.TextsRedacted) for c in e.erased}
        past = all(0 < first <= last <= shown.as_of for first, last in shown.spans)
        require(past, "the speaker was shown an event yet to happen")
        for seq in events_shown(debate, shown):
            if isinstance(
                heard := debate.history[seq - 1].event, events.TurnRecorded | events.BallotCast
            ):
                require(heard.step != event.step, "the speaker was shown a reply to the same step")
                late = erased and any(ref.commitment in erased for ref in words_of(heard))
                require(not late, "the speaker was shown a text erased before the reply came")

    def _turn(self, turn: events.TurnRecorded) -> None:
        form = self._entitled(turn)
        require(not form.is_ballot, "a ballot was due, not a turn")
        require(turn.index == len(self._debate.turns), "the turn is misnumbered")
        if form is Form.FINDINGS or turn.findings is not None:
            said = self._reader.said(turn.raw or turn.speech, bool(turn.call))
            if not findings_follow(self._redo(lambda _: None), turn, said, self._gone):
                self._not_read(turn, "findings")
        if self._reader.turn(turn):
            following = self._envelopes[self.passed + 1 : self.passed + 2]
            require(
                any(isinstance(e.event, events.BallotCast) for e in following),
                f"{turn.seat}'s turn holds a clear vote, and no ballot was recorded",
            )

    def _ballot(self, cast: events.BallotCast) -> None:
        debate, by_model = self._debate, bool(cast.call)
        form, turn = debate.phase_of(cast.step).form, self._previous
        if form.is_ballot:
            self._entitled(cast)
        elif isinstance(turn, events.TurnRecorded) and may_vote(
            debate, debate.phase_of(turn.step).form, turn.seat
        ):
            require(
                (cast.step, cast.seat, cast.origin, cast.model, cast.raw, cast.call)
                == (turn.step, turn.seat, turn.origin, turn.model, turn.raw or turn.speech, None),
                "the ballot is not from the turn before it",
            )
            by_model = bool(turn.call)
        else:
            raise Breach(f"no ballot was due from {cast.seat}")
        require(
            cast.opening == is_opening(debate, cast.step),
            "only a blind reply's ballot is an opening",
        )
        if cast.unreadable:
            rejects = debate.protocol.verdict == "unanimous" and cast.choice is Vote.OPPOSE
            require(rejects and self._warned(cast), "an unreadable reply was no rejection here")
        if self._reader.ballot(cast, by_model=by_model):
            self.reread += not cast.given
        else:
            self._not_read(cast)

    def _failed(self, failure: events.AttemptFailed) -> None:
        require(failure.call, "only a call to a model can fail")
        form = self._entitled(failure)
        if failure.final and failure.fault is Fault.UNREADABLE:
            require(self._warned(failure), f"{failure.seat} was not asked a second time")
        if form.is_ballot and not self._reader.refused_ballot(failure):
            self._not_read(failure)

    def _warned(self, event: events.Contribution) -> bool:
        return self._debate.floor is not None and event.seat in self._debate.floor.warned

    def _not_read(
        self, event: events.Contribution, what: Literal["vote", "findings"] = "vote"
    ) -> None:
        needed = refs_in([event.raw, self._reader.missing_options()])
        withheld = any(ref.commitment in self._withheld for ref in needed)
        why: Literal["erased", "withheld"] = "withheld" if withheld else "erased"
        self.unread.append(Unread(seq=self.passed + 1, seat=event.seat, what=what, why=why))

    def _retry(self, event: events.RetryRequested) -> None:
        if (event.step, event.seat) not in next_step.unheard(self._debate):
            asked = self._redo(lambda draft: runs.request_retry(draft, event.seat))
            require(asked.events[0].event == event, f"{event.seat} had not missed that turn")

    def _run_started(self, event: events.RunStarted) -> None:
        require(event.run == self._debate.run + 1, "the run is misnumbered")
        absent = next_step.missing_for_quorum(self._debate)
        require(event.recalled == absent, "the seats recalled are not those the quorum lacked")
        self._run_began = self.passed + 1

    def _paused(self, event: events.RunPaused) -> None:
        if event.cause is PauseCause.NO_QUORUM:
            stalled = next_step.next_step(self._debate) == next_step.Stall(event.absent)
            require(stalled, "the phase did not lack those seats for its quorum")

    def _reassigned(self, event: events.SeatReassigned) -> None:
        seat, failure = event.holder.seat, self._previous
        require(seat in self._debate.holders, f"there is no seat named {seat}")
        if event.by == "fallback":
            failed = isinstance(failure, events.AttemptFailed) and failure.seat == seat
            spare = self._debate.opened.fallback
            require(failed and spare and event.holder.model == spare, "no fallback was due")

    def _deleted(self, _: events.DebateDeleted) -> None:
        require(self._debate.status not in lifecycle.UNFINISHED, "the debate had not ended")
        held = refs_in([envelope.event for envelope in self._debate.history])
        require(self._gone.issuperset(ref.commitment for ref in held), "its texts were not erased")

    def _concluded(self, event: events.DebateConcluded) -> None:
        draft = self._redo(lambda draft: self._conclude(draft, event))
        due = draft.events[0].event
        assert isinstance(due, events.DebateConcluded)
        for name in ("outcome", "status", "limit", "confirmed"):
            got, wanted = getattr(event, name), getattr(due, name)
            require(got == wanted, f"the {name} is {got}, where the rules give {wanted}")
        require(
            [d.seat for d in event.dissent] == [d.seat for d in due.dissent],
            "the dissenters do not follow from the ballots",
        )
        require(event.synthesis == due.synthesis, "the synthesis is not the last one spoken")
        debate = self._debate
        spoken = [envelope.event for envelope in (*debate.turns, *debate.ballots)]
        drawn_on = refs_in([debate.opened.brief.topic, spoken, event.record, event.dissent])
        digests = set(refs_in([event.call for event in spoken]))
        if any(ref.commitment in self._gone for ref in drawn_on if ref not in digests):
            self.wording_unchecked = bool(event.record or event.dissent)
        else:
            got, wanted = (refs_in([e.record, e.dissent]) for e in (event, due))
            words = draft.read([*got, *wanted])
            require(
                [words[r.commitment] for r in got] == [words[r.commitment] for r in wanted],
                "the record's wording does not follow from the replies",
            )

    def _conclude(self, draft: Draft, event: events.DebateConcluded) -> None:
        debate, now = self._debate, next_step.next_step(self._debate)
        if debate.protocol.by_hand and event.synthesis and not event.limit:
            conclude(draft, synthesis=event.synthesis)
        elif isinstance(now, next_step.Conclude):
            conclude(draft, now.spent)
        else:
            timed = debate.opened.limits.seconds is not None and debate.run and debate.floor
            require(timed, "the debate was not due to conclude")
            runs.run_out_of_time(draft, debate.run)


# Any other event needs only a status that allows it.
_CHECKS: dict[type[Event], Callable[[EventChecks, Any], None]] = {
    events.DebateImported: EventChecks._import_began,
    events.DebateForked: EventChecks._forked,
    events.RoleHandedOff: EventChecks._handed_off,
    events.TurnRecorded: EventChecks._turn,
    events.BallotCast: EventChecks._ballot,
    events.AttemptFailed: EventChecks._failed,
    events.RetryRequested: EventChecks._retry,
    events.RunStarted: EventChecks._run_started,
    events.RunPaused: EventChecks._paused,
    events.SeatReassigned: EventChecks._reassigned,
    events.DebateConcluded: EventChecks._concluded,
    events.HindsightRecorded: EventChecks._looked_back,
    events.SeatGiven: EventChecks._seat_given,
    events.SignedOff: EventChecks._signed_off,
    events.HoldPlaced: EventChecks._hold_placed,
    events.HoldReleased: EventChecks._hold_released,
    events.DebateExpired: EventChecks._expired,
    events.TextsRedacted: EventChecks._redacted,
    events.DebateDeleted: EventChecks._deleted,
}
