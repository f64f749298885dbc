"""Which events a prompt held, kept as spans: a list for each turn would grow with its square."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from itertools import groupby

from moothall.domain.choices import Option
from moothall.domain.debate.state import Debate
from moothall.domain.events import (
    BallotCast,
    ContextInterjected,
    Contribution,
    DebateOpened,
    Event,
    SettingsChanged,
    TurnRecorded,
)
from moothall.domain.events.fields import Call, Shown
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import refs_in


def spans_of(debate: Debate, seqs: Collection[int]) -> tuple[tuple[int, int], ...]:
    tellable = (envelope.seq for envelope in debate.history if _tellable(envelope.event))
    runs = [list(run) for held, run in groupby(tellable, set(seqs).__contains__) if held]
    return tuple((run[0], run[-1]) for run in runs)


def events_shown(debate: Debate, shown: Shown) -> list[int]:
    spanned = (e for first, last in shown.spans for e in debate.history[first - 1 : last])
    return [envelope.seq for envelope in spanned if _tellable(envelope.event)]


def call_of(debate: Debate, seq: int) -> Call | None:
    """The call that gave this event. A ballot that was read out of a turn has that turn's."""
    event = debate.history[seq - 1].event
    if isinstance(event, BallotCast) and not event.call:
        turn = debate.history[seq - 2].event
        same = isinstance(turn, TurnRecorded) and (turn.step, turn.seat) == (event.step, event.seat)
        event = turn if same else event
    return event.call if isinstance(event, Contribution) else None


def _tellable(event: Event) -> bool:
    if isinstance(event, BallotCast):
        return not event.opening
    return isinstance(event, TurnRecorded | ContextInterjected)


def calls_shown(debate: Debate, families: Collection[str]) -> list[Contribution]:
    """The calls whose prompt may have held a text of these families."""
    standing, told = None, []  # the first event that every later prompt draws on; the others
    for envelope in debate.history:
        if any(ref.family in families for ref in refs_in(_promptable(envelope.event))):
            if _tellable(envelope.event):
                told.append(envelope.seq)
            if standing is None and _stands(debate, envelope.event):
                standing = envelope.seq

    def held(shown: Shown) -> bool:
        if standing is not None and standing <= shown.as_of:
            return True
        return any(
            bisect_left(told, first) < bisect_right(told, last) for first, last in shown.spans
        )

    calls = (e.event for e in debate.history if isinstance(e.event, Contribution))
    return [event for event in calls if event.call and held(event.call.shown)]


def _promptable(event: Event) -> object:
    match event:
        case DebateOpened(brief=brief):
            return event.protocol, brief.model_copy(update={"tags": (), "anchors": ()})
        case TurnRecorded():
            return event.speech
        case BallotCast():
            return event.reasons, event.conditions, event.rebuttals, event.write_in
    return event if isinstance(event, SettingsChanged | ContextInterjected) else None


def _stands(debate: Debate, event: Event) -> bool:
    """A motion, a finding and a written-in option are on a ballot, whatever else a seat may see."""
    if isinstance(event, TurnRecorded):
        return debate.phase_of(event.step).form in (Form.MOTION, Form.SYNTHESIS, Form.FINDINGS)
    return isinstance(event, DebateOpened | SettingsChanged) or bool(
        isinstance(event, BallotCast) and event.write_in and isinstance(event.choice, Option)
    )
